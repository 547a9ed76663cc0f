//go:build !linux

package mem

func supply([]byte) {}

func giveBack([]byte) {}

func preferHuge([]byte) {}
