// Command bare shows the floor of a read. For each request it reads one file, and
// sends an answer that it encoded at the start. It parses and checks nothing.
package main

import (
	"bufio"
	"bytes"
	"encoding/json/v2"
	"fmt"
	"log"
	"os"
)

func main() {
	text, err := json.Marshal(string(read()))
	if err != nil {
		log.Fatal(err)
	}
	answer := fmt.Appendf(nil, `{"result":{"content":[{"type":"text","text":%s}]}}`+"\n", text)
	for lines := bufio.NewScanner(os.Stdin); lines.Scan(); {
		if bytes.Contains(lines.Bytes(), []byte(`"id"`)) {
			read()
			if _, err := os.Stdout.Write(answer); err != nil {
				return
			}
		}
	}
}

func read() []byte {
	content, err := os.ReadFile(os.Args[1])
	if err != nil {
		log.Fatal(err)
	}
	return content
}
