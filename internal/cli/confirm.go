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
	if !agrees(question) {
		return errors.New("nothing was changed")
	}
	return nil
}

// agrees asks a question, and reads the answer from standard input.
func agrees(question string) bool {
	fmt.Fprintf(os.Stderr, "%s [y/N] ", printable(question))
	reply, err := bufio.NewReader(os.Stdin).ReadString('\n')
	if err != nil {
		fmt.Fprintln(os.Stderr)
	}
	reply = strings.ToLower(strings.TrimSpace(reply))
	return reply == "y" || reply == "yes"
}
