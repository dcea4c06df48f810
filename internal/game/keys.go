package game

import (
	"errors"
	"strconv"
	"strings"

	"driftlands/internal/base/jsonfile"
	"driftlands/internal/protocol"
	"driftlands/internal/tide"
)

// These string types each have a required format. Their Check methods validate saves and commands.

// A savedID is a content id from a save or a command. The content may no longer define it.
type savedID string

func (id savedID) Check() error { return errorUnless(id != "", "an id cannot be empty") }

// A serial is a unique number in a string: an instance id, a tag or an actor id.
type serial string

func serialOf(n int64) serial { return serial(strconv.FormatInt(n, 10)) }

func (s serial) number() int64 {
	n, _ := strconv.ParseInt(string(s), 10, 64) // 0 if s is not a number
	return n
}

func (s serial) Check() error {
	n := s.number()
	return errorUnless(1 <= n && n <= jsonfile.MaxInteger && serialOf(n) == s,
		`an id is a whole number from 1 to 2^53 in a string, like "57"`)
}

// An optionalSerial is a serial, or "" for none.
type optionalSerial string

func (s optionalSerial) Check() error {
	if s == "" {
		return nil
	}
	return serial(s).Check()
}

// A containerKey names a structure that stores items, like "s57".
type containerKey string

func containerOf(id serial) containerKey { return containerKey("s" + id) }

func (k containerKey) structure() serial { return serial(strings.TrimPrefix(string(k), "s")) }

func (k containerKey) Check() error {
	return errorUnless(k == containerOf(k.structure()) && k.structure().Check() == nil,
		`a container is "s" and the id of its structure, like "s57"`)
}

// A docking is one stay of one land at one socket, written epoch:socket:cycle.
type docking string

func (d docking) Check() error {
	_, ok := tide.ParseDocking(string(d))
	return errorUnless(ok, `a docking is epoch:socket:cycle, like "0:1:83"`)
}

// An optionalDocking is "" at home.
type optionalDocking string

func (d optionalDocking) Check() error {
	if d == "" {
		return nil
	}
	return docking(d).Check()
}

// A harvestKey names one node during one docking, like "0:1:83:n4".
type harvestKey string

func harvestKeyOf(d docking, nodeID string) harvestKey { return harvestKey(string(d) + ":" + nodeID) }

func (k harvestKey) split() (d docking, nodeID string) {
	i := strings.LastIndexByte(string(k), ':')
	return docking(k[:max(i, 0)]), string(k[i+1:])
}

func (k harvestKey) Check() error {
	d, nodeID := k.split()
	return errorUnless(d.Check() == nil && nodeID != "", `a harvest key is a docking and a node, like "0:1:83:n4"`)
}

// A socketKey is the number, "0" to "7", of a place where lands dock.
type socketKey string

func (k socketKey) Check() error {
	return errorUnless(len(k) == 1 && "0" <= k && k <= "7", "a socket is 0 to 7")
}

// A playerKey is a player's public id.
type playerKey string

func (k playerKey) Check() error {
	return errorUnless(len(k) == 32 && strings.Trim(string(k), "0123456789abcdef") == "",
		"a player's key is 32 hex digits in lower case")
}

// A playerName is the name that other players see.
type playerName string

func (n playerName) Check() error { return protocol.CheckName(string(n)) }

func errorUnless(ok bool, problem string) error {
	if ok {
		return nil
	}
	return errors.New(problem)
}
