//go:build !linux

package daemon

func releaseCode() {}

func ownMemory() (resident, peak int64) { return 0, 0 }
