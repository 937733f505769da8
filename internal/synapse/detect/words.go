package detect

import (
	"strings"
	"sync"
	"unicode"
	"unicode/utf8"

	"github.com/brainsyncd/brainsyncd/internal/lex"
)

// word is a word of a sentence and its place there.
type word struct {
	stem       string
	start, end int
}

// wordsOf splits text at all but letters and digits. Chinese characters
// yield overlapping pairs.
func wordsOf(text string) []word {
	var words []word
	start, ideograph := -1, -1
	for i, r := range text + " " {
		// Japanese writes its grammar in hiragana, which so divides words.
		unspaced := r >= 0x3040 && unicode.Is(unicode.Han, r)
		inWord := !unspaced && (r < 0x3040 || !unicode.Is(unicode.Hiragana, r)) &&
			(unicode.IsLetter(r) || unicode.IsDigit(r) || start >= 0 && (r == '\'' || r == '’' || r == '_'))
		switch {
		case inWord && start < 0:
			start = i
		case !inWord && start >= 0:
			words = append(words, word{strings.ToLower(strings.ReplaceAll(strings.ReplaceAll(text[start:i], "'", ""), "’", "")), start, i})
			start = -1
		}
		if unspaced && ideograph >= 0 {
			words = append(words, word{text[ideograph : i+utf8.RuneLen(r)], ideograph, i + utf8.RuneLen(r)})
		}
		if ideograph = -1; unspaced {
			ideograph = i
		}
	}
	return words
}

// nameFrom keeps the first few words, and goes on a little where they would end on "to a".
func nameFrom(words []string) string {
	const usual, most = 6, 9
	end := min(len(words), usual)
	for end < min(len(words), most) && fillers()[strings.ToLower(words[end-1])] {
		end++
	}
	return strings.Join(words[:end], " ")
}

// stem takes the commonest English endings off a word.
func stem(w string) string {
	for _, ending := range []string{"ing", "ed", "s"} {
		if base, found := strings.CutSuffix(w, ending); found && len(base) >= 3 && !strings.HasSuffix(w, "ss") {
			w = base
			break
		}
	}
	if n := len(w); n > 3 && (w[n-1] == 'e' || w[n-1] == w[n-2] && w[n-1] < 0x80) {
		return w[:n-1]
	}
	return w
}

// fillers carry no subject: function words, and the small change of talking to an agent.
var fillers = sync.OnceValue(func() map[string]bool {
	return lex.Set(`a an the this that these those it its is are was were be been being am do does did done doing have has had
		i im ive id me my we us our you your u they them their he she there theres here thats what whats which who how why when where
		and or but so if then than as of to in on at by for from with into about over up out off also too just only even still
		can could would will shall may might must should need needs want wanted like lets let please pls plz thanks thank
		not no yes yeah yep ok okay oh hmm ah nice great good fine cool well now again already all any some each every both other more
		one two first last next new same thing things something anything everything way very really actually maybe think know see
		use using used make makes get got go going ahead continue proceed keep try look looks check work works working fix sure seems right
		told said tell project repo code change changes changed file files issue issues time cant isnt doesnt didnt because after before
		implement following plan
		der die das den dem ein eine einen und oder aber ich du wir es ist sind zu im mit von auf für bitte mal ja nein auch noch wie was dann
		el la los las un una y o de del en que por para con es se lo favor os um uma e da na não le les des et ou du est pour avec dans`)
})

// chores tell something only in an instruction: "commit and push" needs no saved command.
var chores = sync.OnceValue(func() map[string]bool { return lex.Set("commit push pr branch main") })

// cues mark a standing instruction or a correction.
var cues = sync.OnceValue(func() map[string]bool {
	return lex.Set(`dont never always stop avoid instead rather prefer remember forgot forget shouldnt mustnt ensure not no
		nicht nie niemals immer statt kein keine nunca siempre sempre jamais toujours не никогда всегда 不要 总是 始终 不能 記得 记得`)
})
