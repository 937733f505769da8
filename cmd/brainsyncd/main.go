// Command brainsyncd keeps the context of your projects between conversations
// with coding agents. See the README.
package main

import (
	"os"

	"github.com/brainsyncd/brainsyncd/internal/cli"
)

func main() { os.Exit(cli.Main(os.Args[1:])) }
