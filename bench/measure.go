package main

import (
	"fmt"
	"io"
	"math/rand/v2"
	"slices"
	"time"
)

// A contender does the work once, checks the answer, and returns the figure:
// seconds, unless its row says otherwise. A nil one is a peer that is not installed.
type contender func() float64

// A peer is a contender with the lead that we should have over it.
type peer struct {
	name   string
	run    contender
	target float64 // the lowest acceptable ratio of its figure to ours; 0 for none
}

// A row is one line of the report. Figures are costs, so lower is better.
type row struct {
	work         string
	format       func(float64) string
	ours, theirs float64
	peer         string // or, with theirs as a fixed bound, "limit"
	target       float64
}

// compare runs ours and the peers in shuffled turns, after a warm-up, and adds a row for each peer.
func (b *bench) compare(work string, rounds int, ours contender, peers ...peer) {
	b.compareIn(seconds, work, rounds, ours, peers...)
}

func (b *bench) compareIn(format func(float64) string, work string, rounds int, ours contender, peers ...peer) {
	all := append([]peer{{run: ours}}, peers...)
	figures := make([][]float64, len(all))
	for round := -(rounds + 4) / 5; round < rounds; round++ { // the rounds below 0 warm up
		for _, i := range rand.Perm(len(all)) {
			if all[i].run == nil {
				continue
			}
			figure := all[i].run()
			if round >= 0 {
				figures[i] = append(figures[i], figure)
			}
		}
	}
	median := percentile(figures[0], 50)
	if len(peers) == 0 {
		b.rows = append(b.rows, row{work: work, format: format, ours: median})
	}
	for i, p := range peers {
		if p.run != nil || p.target != 0 {
			b.rows = append(b.rows, row{work, format, median, percentile(figures[i+1], 50), p.name, p.target})
		}
	}
}

// inBursts makes each turn a run of calls back to back, and takes their median. A single
// call also pays for waking a sleeping core, which costs every server the same.
func inBursts(calls int, run contender) contender {
	if run == nil || calls == 1 {
		return run
	}
	return func() float64 {
		figures := make([]float64, calls)
		for i := range figures {
			figures[i] = run()
		}
		return percentile(figures, 50)
	}
}

// after makes each turn begin with some preparation, which is not timed.
func after(prepare func(), run contender) contender {
	if run == nil || prepare == nil {
		return run
	}
	return func() float64 {
		prepare()
		return run()
	}
}

// fresh returns a contender that starts one of our servers anew for each turn, and takes a figure from it.
func (b *bench) fresh(figure func(*client) float64, server string, arguments ...string) contender {
	return func() float64 {
		c := b.start(b.ours(server, arguments...))
		defer c.close()
		return figure(c)
	}
}

// limit adds a row for a figure that has a fixed bound instead of a peer.
func (b *bench) limit(format func(float64) string, work string, ours, bound float64) {
	b.rows = append(b.rows, row{work: work, format: format, ours: ours, peer: "limit", theirs: bound, target: 1})
}

func percentile(figures []float64, percent int) float64 {
	if len(figures) == 0 {
		return 0
	}
	slices.Sort(figures)
	return figures[(len(figures)-1)*percent/100]
}

func timed(work func()) float64 {
	start := time.Now()
	work()
	return time.Since(start).Seconds()
}

func seconds(s float64) string {
	switch {
	case s < 0.001:
		return fmt.Sprintf("%.0f µs", s*1e6)
	case s < 1:
		return fmt.Sprintf("%.3g ms", s*1e3)
	}
	return fmt.Sprintf("%.3g s", s)
}

func megabytes(bytes float64) string { return fmt.Sprintf("%.1f MB", bytes/1e6) }

func (b *bench) report(out io.Writer) {
	fmt.Fprintln(out, "| Work | mcptrio | Peer | Peer's figure | Lead | Target |\n|---|--:|---|--:|--:|---|")
	for _, r := range b.rows {
		theirs, lead, verdict := "", "", ""
		switch ratio := r.theirs / r.ours; {
		case r.peer == "":
		case r.theirs == 0:
			theirs = "not installed"
		default:
			theirs, lead = r.format(r.theirs), fmt.Sprintf("%.2fx", ratio)
			if r.target != 0 && ratio >= r.target {
				verdict = fmt.Sprintf("%.3gx, met", r.target)
			} else if r.target != 0 {
				verdict = fmt.Sprintf("%.3gx, **missed**", r.target)
			}
		}
		fmt.Fprintf(out, "| %s | %s | %s | %s | %s | %s |\n", r.work, r.format(r.ours), r.peer, theirs, lead, verdict)
	}
}
