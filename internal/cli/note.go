package cli

import (
	"cmp"
	"os"
	"strings"
	"time"

	"github.com/spf13/cobra"

	"github.com/brainsyncd/brainsyncd/internal/engine"
	"github.com/brainsyncd/brainsyncd/internal/notes"
)

func (a *app) noteCommand() *cobra.Command {
	var draft notes.Draft
	cmd := &cobra.Command{
		Use:   "note KIND TEXT",
		Short: "Add what no log shows: a decision, a fact, what comes next",
		Long: `Add what no log shows. The note reaches its files at once.

  shipped                              CHANGELOG.md, STATUS.md, the vault
  decision, active, bug                STATUS.md, brain.md, the vault
  next                                 STATUS.md, the vault
  fact, gotcha                         brain.md, the vault
  asset                                brain.md
  feedback, project, reference, user   a memory file of its own, the vault

A decision, gotcha, fact or feedback tagged #shared is offered to "vault review".
Without arguments, or with "-", it reads notes as JSON from standard input.`,
		Example: `  brainsyncd note decision "Store readings in SQLite" --why "one file to back up"
  brainsyncd note feedback "Never mock the database" --why "a migration broke unseen" --how "use a temporary file"
  echo '[{"kind":"next","text":"Publish the guide"}]' | brainsyncd note`,
		Args: cobra.ArbitraryArgs,
		RunE: func(cmd *cobra.Command, args []string) error {
			if len(args) == 0 || len(args) == 1 && args[0] == "-" {
				return a.takeNotesFromInput(cmd, draft)
			}
			draft.Kind, draft.Text = notes.Kind(args[0]), strings.Join(args[1:], " ")
			return a.takeNotes(cmd, draft)
		},
	}
	for _, kind := range notes.Kinds {
		cmd.ValidArgs = append(cmd.ValidArgs, string(kind))
	}
	correct := &cobra.Command{
		Use: "correct ID [TEXT]", Short: "Change a note's text, reason or kind", Args: cobra.MinimumNArgs(1),
		Example: `  brainsyncd note correct nk3x7q2m5a "Store readings in bbolt"
  brainsyncd note correct nk3x7q2m5a --why "backups are one copy"`,
		RunE: func(cmd *cobra.Command, args []string) error {
			draft.Corrects, draft.Text = args[0], strings.Join(args[1:], " ")
			return a.takeNotes(cmd, draft)
		},
	}
	correct.Flags().StringVar((*string)(&draft.Kind), "kind", "", "make it a note of this `KIND`")
	withdraw := &cobra.Command{
		Use: "withdraw ID...", Short: "Take notes out of every file", Args: cobra.MinimumNArgs(1),
		Example: "  brainsyncd note withdraw nk3x7q2m5a",
		RunE: func(cmd *cobra.Command, ids []string) error {
			drafts := make([]notes.Draft, len(ids))
			for i, id := range ids {
				drafts[i].Withdraws = id
			}
			return a.takeNotes(cmd, drafts...)
		},
	}
	for _, c := range []*cobra.Command{cmd, correct} {
		c.Flags().StringVar(&draft.Why, "why", "", "the `REASON`")
		c.Flags().StringVar(&draft.How, "how", "", "`WHEN` and how to apply it")
	}
	for _, c := range []*cobra.Command{cmd, correct, withdraw} {
		a.dryRunFlag(c)
		a.trackFlag(c)
		a.asOfFlag(c)
	}
	cmd.AddCommand(a.noteListCommand(), correct, withdraw)
	return cmd
}

func (a *app) takeNotesFromInput(cmd *cobra.Command, flags notes.Draft) error {
	if interactive() || flags != (notes.Draft{}) {
		return engine.Usagef("give a kind and a text, or notes as JSON on standard input")
	}
	drafts, err := notes.ReadDrafts(os.Stdin)
	if err != nil {
		return engine.Usagef("%v", err)
	}
	for _, d := range drafts {
		if d.ID != "" {
			return engine.Usagef(`ids are given out; to change a note, write "corrects": %q`, d.ID)
		}
	}
	return a.takeNotes(cmd, drafts...)
}

func (a *app) takeNotes(cmd *cobra.Command, drafts ...notes.Draft) error {
	for i := range drafts {
		drafts[i].ID = notes.NewID()
	}
	request := engine.NoteRequest{Drafts: drafts, Time: cmp.Or(a.call.AsOf, time.Now())}
	return answer(cmd, a, engine.Note, request, func(r engine.NoteResult) {
		for _, n := range r.Notes {
			did, would := "Noted", "Would note"
			if !n.Withdrawn.IsZero() {
				did, would = "Withdrew", "Would withdraw"
			} else if !n.Corrected.IsZero() {
				did, would = "Corrected", "Would correct"
			}
			a.printf("%s %s %s: %s\n", a.tense(did, would), n.Kind, n.ID, n.Text)
		}
		a.printSyncLines(r.Files, false)
	})
}

func (a *app) noteListCommand() *cobra.Command {
	var request engine.NotesRequest
	cmd := &cobra.Command{
		Use: "list [KIND]", Short: "List the project's notes with their ids", Args: cobra.MaximumNArgs(1),
		Example: `  brainsyncd note list
  brainsyncd note list decision --all`,
		RunE: func(cmd *cobra.Command, args []string) error {
			request.Kind = notes.Kind(strings.Join(args, ""))
			all, err := ask(cmd, a, engine.Notes, request)
			if a.json {
				return cmp.Or(err, printJSONLines(a, all))
			}
			var rows [][]string
			for _, n := range all {
				if n.Why != "" {
					n.Text += " (" + n.Why + ")"
				}
				if !n.Withdrawn.IsZero() {
					n.Text = "[withdrawn] " + n.Text
				}
				rows = append(rows, []string{n.ID, n.Time.Local().Format(time.DateOnly), string(n.Kind), n.Text})
			}
			a.printTable(rows)
			return err
		},
	}
	cmd.Flags().BoolVar(&request.All, "all", false, "list withdrawn notes too")
	a.asOfFlag(cmd)
	return cmd
}
