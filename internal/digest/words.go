package digest

import (
	"strings"
	"sync"
	"unicode"

	"github.com/brainsyncd/brainsyncd/internal/lex"
)

type wordLists struct {
	filler         map[string]bool // assent, courtesy and grammar
	common         map[string]bool // words of any coding session, which name no task
	unspacedFiller *strings.Replacer
}

var vocabulary = sync.OnceValue(func() wordLists {
	var pairs []string
	for word := range strings.FieldsSeq(`好的 是的 可以 继续 繼續 谢谢 謝謝 没问题 沒問題 就这样 开始 执行 下一步 提交 一下 麻烦 请 請 吧 好 对 嗯
		はい 続けて 続き 続行 進めて お願いします お願い ください ありがとうございます ありがとう それで いいです 大丈夫です 了解です 了解 よろしく コミットして`) {
		pairs = append(pairs, word, "")
	}
	return wordLists{
		filler: lex.Set(`yes yeah yep yup no nope ok okay sure fine good great perfect nice cool awesome excellent thanks thank thx please pls sorry
			hi hello hey ah oh hmm lgtm sounds looks seems right correct agreed exactly continue proceed resume go going ahead keep carry next done
			stop wait try retry again do doing does did let's lets let me my you your we our us it its it's that that's this these those them they
			the an and or but so then now just also too as is are was be been have has had can could would should will to of for in on at by with
			from up off out where left what why how all both one two first second last option much very really well not don't i'm i'd i'll there here
			think like want need some any more if about approve approved commit push work works worked job way
			makes sense step steps rest remaining whatever anything else wonderful lovely brilliant alright ship got
			doesn't didn't isn't can't won't you're we're were when while what's mind never see tell know
			sí si vale gracias por favor continúa continua continuar sigue adelante hazlo dale perfecto bueno bien eso con de acuerdo el la
			sim não obrigado obrigada pode prossiga seguir isso faça tá beleza
			ja nein danke bitte weiter weitermachen mach mache genau gut passt das so einfach
			oui non merci d'accord continuez vas allez s'il te vous plaît plait parfait fais le c'est bon
			sì grazie va bene vai avanti procedi pure per favore graag ga door verder bedankt tak nie dalej kontynuuj proszę dzięki
			evet tamam devam et lütfen teşekkürler да нет ок хорошо давай продолжай продолжи продолжить дальше спасибо пожалуйста отлично делай так
			네 예 응 좋아 좋아요 계속 계속해 계속해줘 진행 진행해 진행해줘 진행해주세요 해주세요 해줘 감사합니다 고마워`),
		common: lex.Set(`add adds added fix fixes fixed make run check update updated remove change changes implement use look take review address apply
			create write open merge test tests lint build error errors issue issues bug problem comment comments feedback code file files
			pr branch local plan following failing fails failed still get same other everything thing things stage staged amend rebase finish
			refactor rename delete move debug broken wrong working
			main master remote upstream branches worktree worktrees checkout switch pull latest back conflict conflicts resolve solve merged pushed
			committed prs draft ready already new reviews reviewed reply respond conversations findings ci passed passing waiting release tag`),
		unspacedFiller: strings.NewReplacer(pairs...),
	}
})

func words(text string) []string {
	return strings.FieldsFunc(strings.ToLower(strings.ReplaceAll(text, "’", "'")), func(r rune) bool {
		return !unicode.IsLetter(r) && !unicode.IsDigit(r) && !unicode.IsMark(r) && r != '\''
	})
}

// topic is the set of words that tell one task from another.
type topic map[string]bool

func topicOf(text string) topic {
	t := topic{}
	for _, word := range words(text) {
		switch runes := []rune(word); {
		case strings.ContainsFunc(word, lex.Unspaced):
			for i := 1; i < len(runes); i++ {
				t[string(runes[i-1:i+1])] = true
			}
		case !vocabulary().filler[word] && !vocabulary().common[word] && word != "a":
			for _, ending := range []string{"ing", "ed", "es", "s", "e"} {
				if stem, ok := strings.CutSuffix(word, ending); ok && len(stem) > 2 {
					word = stem
					break
				}
			}
			t[word] = true
		}
	}
	return t
}

// coveredBy reports whether another text speaks of nearly all of this one. It
// errs towards no: a task wrongly called done is lost, one left open is not.
func (t topic) coveredBy(other topic) bool {
	shared := t.shares(other)
	return shared >= 2 && 4*shared >= 3*len(t)
}

func (t topic) shares(other topic) (n int) {
	for word := range t {
		if other[word] {
			n++
		}
	}
	return n
}
