package cli

import (
	"cmp"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"strings"

	"github.com/spf13/cobra"

	"github.com/brainsyncd/brainsyncd/internal/engine"
	"github.com/brainsyncd/brainsyncd/internal/markdown"
	"github.com/brainsyncd/brainsyncd/internal/vault/capture"
)

// readSource reads a file or, for "", standard input.
func (a *app) readSource(file string) ([]byte, error) {
	in := os.Stdin
	if file != "" {
		opened, err := os.Open(a.abs(file))
		if err != nil {
			return nil, err
		}
		defer opened.Close()
		in = opened
	} else if interactive() {
		return nil, engine.Usagef("give an argument, or pipe the text in")
	}
	content, err := io.ReadAll(io.LimitReader(in, capture.MaxSource+1))
	if len(content) > capture.MaxSource {
		return nil, fmt.Errorf("%s is larger than the limit of %d MiB", cmp.Or(file, "standard input"), capture.MaxSource>>20)
	}
	return content, err
}

func (a *app) vaultBraindumpCommand() *cobra.Command {
	return &cobra.Command{
		Use:   "braindump [TEXT]",
		Short: "Keep a thought in the vault, linked to the notes that it touches",
		Long: `Keep a thought in _sessions/, linked to the notes that it touches. Without TEXT it
reads standard input. A line that starts with "decision:" or "learning:" is
proposed for review.`,
		Example: `  brainsyncd vault braindump "retry logic belongs in the client library"`,
		RunE: func(cmd *cobra.Command, args []string) error {
			text := strings.Join(args, " ")
			if text == "" || text == "-" {
				content, err := a.readSource("")
				if err != nil {
					return err
				}
				text = markdown.Decode(content)
			}
			return answer(cmd, a, engine.VaultBraindump, text, a.printCaptured)
		},
	}
}

func (a *app) vaultIngestCommand() *cobra.Command {
	var source capture.Source
	cmd := &cobra.Command{
		Use:   "ingest [FILE]",
		Short: "Keep an article or a document in the vault, as Markdown",
		Long: `Keep an HTML, Markdown or text source in _sources/, and name the decisions that it
may contradict. Without FILE it reads standard input. Nothing is downloaded.`,
		Example: "  brainsyncd vault ingest rfc.md --type spec\n  curl -s \"$URL\" | brainsyncd vault ingest --url \"$URL\"",
		Args:    cobra.MaximumNArgs(1),
		RunE: func(cmd *cobra.Command, args []string) (err error) {
			if len(args) > 0 && args[0] != "-" {
				source.File = args[0]
			}
			if strings.Contains(source.File, "://") {
				return engine.Usagef("brainsyncd uses no network; download the page, and pipe it to `brainsyncd vault ingest --url URL`")
			}
			if source.Content, err = a.readSource(source.File); err != nil {
				return err
			}
			return answer(cmd, a, engine.VaultIngest, source, a.printCaptured)
		},
	}
	cmd.Flags().StringVar(&source.URL, "url", "", "the `URL` to record as its source")
	cmd.Flags().StringVar(&source.Title, "title", "", "its `TITLE`, if not its own")
	cmd.Flags().StringVar(&source.Author, "author", "", "its author's `NAME`")
	cmd.Flags().StringVar(&source.Type, "type", "", "its `TYPE`: "+strings.Join(capture.SourceTypes, ", "))
	return cmd
}

func (a *app) printCaptured(captured engine.CaptureResult) {
	if captured.Already {
		a.printf("Already in the vault, as %s\n", captured.Path)
	} else {
		a.printf("%s\n", captured.Title)
	}
	a.printWrites(captured.Written)
	for _, decision := range captured.Contradicts {
		a.printf("May contradict %s: %s\n", decision.Path, decision.Title)
	}
	for _, c := range captured.Proposed {
		a.printf("Proposed for review as %s: %s\n", c.ID, c.Text)
	}
}

func (a *app) vaultRelevantCommand() *cobra.Command {
	return &cobra.Command{
		Use:     "relevant [TASK]",
		Short:   "Name the two or three notes to read before a task",
		Long:    "Name the two or three notes to read before a task. Without TASK, those that\nthis project's session brief offers.",
		Example: `  brainsyncd vault relevant "add an endpoint for refunds"`,
		RunE: func(cmd *cobra.Command, args []string) error {
			return answer(cmd, a, engine.VaultRelevant, strings.Join(args, " "), func(found engine.RelevantResult) {
				if len(found.Notes) == 0 {
					a.printf("No note in the vault bears on this.\n")
				}
				for _, note := range found.Notes {
					a.printf("%s\n  %s\n", note.Title, a.short(filepath.Join(found.Vault, note.Path)))
					if summary := strings.TrimRight(note.Summary, "."); summary != "" && summary != note.Title {
						a.printf("  %s\n", note.Summary)
					}
				}
			})
		},
	}
}
