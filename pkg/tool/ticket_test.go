package tool

import (
	"testing"
	"testing/synctest"
	"time"
)

func TestTicketIsForOneCallOnce(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		var a, other ticketSigner
		if a.redeem(a.sign("9999999999.x", "call"), "call") {
			t.Error("a state was accepted before any was issued")
		}
		state, late := a.issue("call"), a.issue("call")
		for _, forged := range []string{"", ".", "accept", "9" + state, other.issue("call"), a.issue("another call")} {
			if a.redeem(forged, "call") {
				t.Errorf("%q was accepted", forged)
			}
		}
		if !a.redeem(state, "call") || a.redeem(state, "call") {
			t.Error("a state must be accepted exactly once")
		}
		time.Sleep(ticketLifetime + time.Second)
		if a.redeem(late, "call") || a.redeem(state, "call") {
			t.Error("an expired state was accepted")
		}
	})
}
