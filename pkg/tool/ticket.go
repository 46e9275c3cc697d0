package tool

import (
	"crypto/hmac"
	"crypto/rand"
	"crypto/sha256"
	"fmt"
	"maps"
	"strconv"
	"strings"
	"sync"
	"time"
)

const ticketLifetime = 15 * time.Minute

// tickets serves every question of the process.
var tickets ticketSigner

// A ticketSigner signs the state that goes out with a question. A client can attach an answer to any call, so one
// counts only with a ticket for that very question, once. Questions that are never answered take no memory.
// The zero value is ready to use.
type ticketSigner struct {
	mu   sync.Mutex
	key  string
	used map[string]time.Time // when each ticket expires, after which it need not be remembered
}

// issue returns a ticket for a subject, as EXPIRY.NONCE.SIGNATURE.
func (s *ticketSigner) issue(subject string) string {
	s.mu.Lock()
	defer s.mu.Unlock()
	if s.key == "" {
		s.key = rand.Text()
		s.used = map[string]time.Time{}
	}
	expiry := time.Now().Add(ticketLifetime)
	return s.sign(fmt.Sprint(expiry.Unix(), ".", rand.Text()), subject)
}

func (s *ticketSigner) sign(unsigned, subject string) string {
	mac := hmac.New(sha256.New, []byte(s.key))
	fmt.Fprintf(mac, "%q%s", unsigned, subject)
	return fmt.Sprintf("%s.%x", unsigned, mac.Sum(nil))
}

// redeem reports whether a ticket was issued for the subject, has not expired, and has not been redeemed before.
func (s *ticketSigner) redeem(ticket, subject string) bool {
	s.mu.Lock()
	defer s.mu.Unlock()
	unsigned, _, _ := strings.CutLast(ticket, ".")
	if s.key == "" || !hmac.Equal([]byte(ticket), []byte(s.sign(unsigned, subject))) {
		return false
	}
	digits, _, _ := strings.Cut(ticket, ".")
	seconds, _ := strconv.ParseInt(digits, 10, 64)
	expiry, now := time.Unix(seconds, 0), time.Now()
	maps.DeleteFunc(s.used, func(_ string, until time.Time) bool { return now.After(until) })
	if _, used := s.used[ticket]; used || now.After(expiry) {
		return false
	}
	s.used[ticket] = expiry
	return true
}
