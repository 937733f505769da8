package session

import (
	"path"
	"slices"
	"strings"

	"github.com/brainsyncd/brainsyncd/internal/shell"
)

// localise takes the project's own location out of a command, where that leaves
// its meaning as it is, so that it reads the same in every checkout.
func (s *Session) localise(line string, site Site) (string, Site) {
	if rest, ok := strings.CutPrefix(line, "cd "); ok {
		target, rest, chained := strings.Cut(rest, " && ")
		target = strings.TrimSpace(target)
		if quoted := strings.Trim(target, `"'`); len(quoted) == len(target)-2 {
			target = quoted
		} else if strings.Contains(target, " ") {
			chained = false
		}
		if chained && path.IsAbs(target) && !strings.ContainsAny(target, "\"'`$*;|\\\n") && !strings.Contains(rest, "cd -") {
			if to := s.locate(target); to.Project == site.Project {
				line, site = strings.TrimLeft(rest, " \\\n"), to
			}
		}
	}
	cwd := path.Join(site.Root, site.Dir)
	if n := strings.Count(line, cwd); n > 0 && n == plainOperands(line, cwd) {
		line = strings.ReplaceAll(line, cwd, ".")
	}
	return line, site
}

// plainOperands counts the words of a line that name a file at or below cwd and
// would name the same one if they were relative.
func plainOperands(line, cwd string) int {
	n := 0
	for _, step := range shell.Parse(line) {
		opensFiles := step.Role == shell.Look || step.Role == shell.VCS || step.Role.IsCheck() ||
			slices.Contains([]string{"mkdir", "rm", "rmdir", "mv", "touch", "chmod"}, step.Program)
		if step.Dir != "" || slices.Contains([]string{"echo", "printf", "test", "[", "dirname", "basename", "docker", "ssh"}, step.Program) ||
			step.Name == "git config" || step.Name == "git remote" {
			continue
		}
		wantsPattern := slices.Contains([]string{"grep", "egrep", "rg", "ag", "sed", "awk", "jq"}, step.Program)
		previous := ""
		for i, word := range step.Words {
			word = strings.Trim(word, `"'`)
			below := word == cwd || strings.HasPrefix(word, cwd+"/")
			isOperand := i > 0 && !strings.HasPrefix(word, "-") && strings.Trim(word, "0123456789") != ""
			if below && (i == 0 || opensFiles && !wantsPattern && !takesText(previous)) {
				n++
			}
			// Past a flag that changes folder, a relative path would start elsewhere.
			if movesAway(previous) && word != cwd || strings.Contains(word, "=") && movesAway(word[:strings.IndexByte(word, '=')]) {
				break
			}
			wantsPattern = wantsPattern && !isOperand
			previous = word
		}
	}
	return n
}

// takesText reports whether what follows a flag is matched or recorded, not opened.
func takesText(flag string) bool {
	return slices.Contains([]string{"-e", "-m", "-S", "-G", "--grep", "-path", "-wholename", "-exec", "-toolexec"}, flag)
}

func movesAway(flag string) bool {
	return slices.Contains([]string{"-C", "--cwd", "--dir", "--directory", "--prefix", "--filter", "--workspace"}, flag)
}

// dropHeredocs replaces the bodies of here-documents, so that clipping a long
// command keeps the steps that follow them.
func dropHeredocs(command string) string {
	var out strings.Builder
	for {
		at := strings.Index(command, "<<")
		end := strings.IndexByte(command[max(at, 0):], '\n')
		if at < 0 || end < 0 {
			return out.String() + command
		}
		mark := strings.TrimLeft(command[at:at+end], `<- '"\`)
		if stop := strings.IndexAny(mark, ` '";|&)>`); stop >= 0 {
			mark = mark[:stop]
		}
		body := command[at+end:]
		closing := strings.Index(body+"\n", "\n"+mark+"\n")
		if mark == "" || closing < 0 {
			return out.String() + command
		}
		out.WriteString(command[:at+end] + "\n…")
		command = body[closing:]
	}
}

// filesRead lists the operands of the steps of a line that print files.
func filesRead(line string) []string {
	var names []string
	for _, step := range shell.Parse(line) {
		if step.Role == shell.Look && slices.Contains([]string{"cat", "sed", "head", "nl", "bat"}, step.Program) {
			names = append(names, step.Args...)
		}
	}
	return names
}
