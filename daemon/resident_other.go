//go:build !linux

package daemon

func releaseCode() {}
