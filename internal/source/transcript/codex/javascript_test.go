package codex

import "testing"

func FuzzLex(f *testing.F) {
	f.Add("text(await tools.exec_command({cmd: `ls ${a}`, 'workdir': \"/a\\u0041\", list: ['x']})) // done")
	f.Fuzz(func(t *testing.T, source string) {
		tokens := tokenise(source)
		if len(tokens) > len(source) {
			t.Errorf("%d tokens in %d bytes", len(tokens), len(source))
		}
		for i := range min(len(tokens), 50) {
			_, args := toolCall(tokens[i:])
			field(args, "cmd")
			list(args)
		}
	})
}
