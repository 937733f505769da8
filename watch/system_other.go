//go:build !linux

package watch

import "errors"

func watchLimit() (int, error) {
	return 0, errors.New("on this system fsnotify would hold a descriptor for every file")
}

func checkMount(string) error { return nil }
