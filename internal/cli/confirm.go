package cli

import (
	"bufio"
	"errors"
	"fmt"
	"os"
	"strings"

	"golang.org/x/term"
)

func interactive() bool { return term.IsTerminal(int(os.Stdin.Fd())) }

// confirm asks a question, and returns an error unless the answer is yes.
func (a *app) confirm(question string) error {
	if !interactive() {
		return fmt.Errorf("%s There is no terminal to ask on; pass --yes", question)
	}
	_ = a.flush() // Main reports a failure
	fmt.Fprintf(os.Stderr, "%s [y/N] ", printable(question))
	reply, _ := bufio.NewReader(os.Stdin).ReadString('\n')
	if reply = strings.ToLower(strings.TrimSpace(reply)); reply != "y" && reply != "yes" {
		return errors.New("nothing was changed")
	}
	return nil
}
