package proxy

import (
	"fmt"
	"net"
	"net/netip"
	"slices"
	"strconv"
	"strings"
)

// Hosts is a list of allowed destinations. [ParseHosts] makes it, and the empty list allows nothing.
type Hosts []host

type host struct {
	name    string       // "example.com", "*.example.com" or "*"; empty for addresses
	network netip.Prefix // an address or a range
	port    int          // 0 for any
}

// ParseHosts reads entries of the form NAME[:PORT], where NAME is a host name,
// *.DOMAIN, *, an IP address or a CIDR range.
func ParseHosts(entries []string) (hosts Hosts, err error) {
	for _, entry := range entries {
		h, ok := parseHost(entry)
		if !ok {
			return nil, fmt.Errorf("%q is not a host: give a name, *.domain, address or range, with an optional port and no scheme or path, such as example.com:443", entry)
		}
		hosts = append(hosts, h)
	}
	return hosts, nil
}

func parseHost(entry string) (h host, ok bool) {
	name := strings.Trim(entry, "[]")
	if withoutPort, port, err := net.SplitHostPort(entry); err == nil {
		name = withoutPort
		h.port, err = strconv.Atoi(port)
		if err != nil || h.port < 1 || h.port > 65535 {
			return h, false
		}
	}
	if address, err := netip.ParseAddr(name); err == nil {
		h.network = netip.PrefixFrom(address.Unmap(), address.Unmap().BitLen())
		return h, true
	}
	if network, err := netip.ParsePrefix(name); err == nil {
		h.network = network
		return h, true
	}
	h.name = canonical(name)
	domain := strings.TrimPrefix(h.name, "*.")
	isDomain := domain != "" && domain[0] != '.' && strings.Trim(domain, "abcdefghijklmnopqrstuvwxyz0123456789-_.") == ""
	return h, name == "*" || isDomain
}

func canonical(name string) string { return strings.TrimSuffix(strings.ToLower(name), ".") }

func (h host) hasPort(port int) bool { return h.port == 0 || h.port == port }

func (hs Hosts) listsName(name string, port int) bool {
	return slices.ContainsFunc(hs, func(h host) bool {
		suffix, wild := strings.CutPrefix(h.name, "*")
		return h.hasPort(port) && (h.name == name && name != "" || wild && strings.HasSuffix(name, suffix))
	})
}

func (hs Hosts) listsAddress(address netip.Addr, port int) bool {
	return slices.ContainsFunc(hs, func(h host) bool { return h.hasPort(port) && h.lists(address) })
}

var usualLoopback = []netip.Addr{netip.AddrFrom4([4]byte{127, 0, 0, 1}), netip.IPv6Loopback()}

// lists reports whether the entry covers an address. "localhost" covers the loopback's usual addresses.
func (h host) lists(address netip.Addr) bool {
	return h.network.Contains(address) || h.name == "localhost" && slices.Contains(usualLoopback, address)
}

// LoopbackPorts returns the listed ports of this machine's loopback, and whether an entry lists all of them.
func (hs Hosts) LoopbackPorts() (ports []int, all bool) {
	for _, h := range hs {
		isLoopback := slices.ContainsFunc(usualLoopback, h.lists)
		if isLoopback && h.port == 0 {
			all = true
		} else if isLoopback {
			ports = append(ports, h.port)
		}
	}
	return ports, all
}

// notPublic are the ranges that netip counts as global unicast, but that lead to
// this machine, its provider's network, or an IPv4 address that is embedded in an IPv6 one.
var notPublic = []string{"0.0.0.0/8", "100.64.0.0/10", "192.0.0.0/24", "198.18.0.0/15", "240.0.0.0/4", "::/96", "64:ff9b::/32", "2001::/32", "2002::/16", "fec0::/10"}

func isPublic(address netip.Addr) bool {
	return address.IsGlobalUnicast() && !address.IsPrivate() && address.Zone() == "" &&
		!slices.ContainsFunc(notPublic, func(network string) bool { return netip.MustParsePrefix(network).Contains(address) })
}
