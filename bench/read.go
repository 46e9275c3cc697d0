package main

import (
	"bytes"
	"fmt"
	"image"
	"image/jpeg"
	"os"
	"path/filepath"
	"strings"
	"time"
)

const sourceLine = "\tif err := step(\"a line of a program\", 42); err != nil { stop }\n" // 64 bytes

// settleTime is how long a folder must be left alone before mcp-fs remembers its listing.
const settleTime = 3 * time.Second

// fileIn writes a file, with any folders that it needs, and returns its path.
func fileIn(dir, name string, content []byte) string {
	path := filepath.Join(dir, name)
	check(os.MkdirAll(filepath.Dir(path), 0o755))
	check(os.WriteFile(path, content, 0o644))
	return path
}

func folderOf(dir string, entries int) string {
	dir = must(os.MkdirTemp(dir, ""))
	for i := range entries {
		fileIn(dir, fmt.Sprintf("file-%06d.txt", i), nil)
	}
	return dir
}

func measureRead(b *bench) {
	dir := b.folder()
	ours, official := b.start(b.ours("mcp-fs", "--max-output", "2MiB", dir)), b.start(b.official(dir))
	baseline, other := b.start(b.ours("baseline")), b.start(b.other(dir))
	burst := 1
	var before func()
	compare := func(work string, rounds int, tool string, arguments args, correct func(string) bool, overOfficial, overBaseline float64) {
		calling := func(c *client) contender { return after(before, inBursts(burst, c.calling(tool, arguments, correct))) }
		peers := []peer{{"official", calling(official), overOfficial}, {"other", calling(other), 0}}
		if tool == "read_text_file" || tool == "list_directory" {
			peers = append(peers, peer{"baseline", calling(baseline), overBaseline})
		}
		b.compare(work, rounds, calling(ours), peers...)
	}
	small, large := strings.Repeat(sourceLine, 64), strings.Repeat(sourceLine, 16<<10)
	smallFile, many := fileIn(dir, "small.go", []byte(small)), folderOf(dir, 1000)
	folder := args{"path": many}
	allListed := func(text string) bool { return strings.Count(text, "[FILE] ") == 1000 }
	ping := func(c *client) contender { return c.requesting("ping", args{}, "{") }
	if b.revision != modern { // which has no ping
		b.compare("Ping, the floor of any call", 2000, ping(ours), peer{"official", ping(official), 0}, peer{"baseline", ping(baseline), 0})
	}
	compare("Read 4 KiB", 2000, "read_text_file", args{"path": smallFile}, equals(small), 0, 1.3)
	if !b.overHTTP {
		bare := b.start(b.ours("bare", smallFile))
		reading := func(c *client) contender { return c.calling("read_text_file", args{"path": smallFile}, equals(small)) }
		b.compare("Read 4 KiB, the floor: bare in our place", 2000, reading(bare), peer{"official", reading(official), 0}, peer{"baseline", reading(baseline), 0})
	}
	burst = 50
	compare("Read 4 KiB, 50 calls a turn", 60, "read_text_file", args{"path": smallFile}, equals(small), 0, 1.3)
	burst = 1
	medium := strings.Repeat(sourceLine, 470)
	compare("Read 30 KB", 500, "read_text_file", args{"path": fileIn(dir, "medium.go", []byte(medium))}, equals(medium), 0, 1.3)
	compare("Read 1 MiB", 40, "read_text_file", args{"path": fileIn(dir, "large.go", []byte(large))}, equals(large), 0, 3)
	time.Sleep(settleTime)
	compare("List 1,000 entries", 300, "list_directory", folder, allListed, 2, 0)
	before = func() { check(os.Chmod(many, 0o700)) } // which moves the folder's ctime
	compare("List 1,000 entries, just changed", 300, "list_directory", folder, allListed, 2, 0)
	before = nil
	compare("List 1,000 entries with sizes", 50, "list_directory_with_sizes", folder, allListed, 0, 0)
	compare("Read 5 files of 4 KiB", 300, "read_multiple_files", args{"paths": []string{smallFile, smallFile, smallFile, smallFile, smallFile}},
		func(text string) bool { return strings.Count(text, small) == 5 }, 0, 0)
	compare("File info", 500, "get_file_info", args{"path": smallFile}, contains("size: 4096\n"), 0, 0)
	icon := photoIn(dir, 256, 256)
	b.compare("Read a small image", 200, ours.readingImage(icon), peer{"official", official.readingImage(icon), 0})
}

func measureLargeReads(b *bench) {
	dir := b.folder()
	ours, official := b.start(b.ours("mcp-fs", dir)), b.start(b.official(dir))
	defer os.RemoveAll(dir)

	log, block := must(os.Create(filepath.Join(dir, "large.log"))), strings.Repeat(sourceLine, 16<<10)
	for range 2000 {
		must(log.WriteString(block))
	}
	must(log.WriteString("the end"))
	check(log.Close())
	tail, end := args{"path": log.Name(), "tail": 100}, equals(strings.Repeat(sourceLine, 99)+"the end")
	b.compare("Tail of a 2 GB log", 100, ours.calling("read_text_file", tail, end), peer{"official", official.calling("read_text_file", tail, end), 0})
	b.compare("Last line of a 2 GB log, by its number", 3, ours.calling("read_text_file", args{"path": log.Name(), "offset": 2000<<14 + 1}, equals("the end")))
	b.limit(megabytes, "Tail of a 2 GB log, peak memory", ours.memory("VmHWM"), 50e6)

	many := folderOf(dir, 200_000)
	folder, listed := args{"path": many}, contains("[FILE] file-000100.txt")
	touch := func() { check(os.Chmod(many, 0o700)) }
	b.compare("List 200,000 entries, just changed (ours: one page)", 3, after(touch, ours.calling("list_directory", folder, listed)), peer{"official", official.calling("list_directory", folder, listed), 0})
	time.Sleep(settleTime)
	b.compare("List 200,000 entries, a later page", 20, ours.calling("list_directory", args{"path": many, "offset": 150_000}, contains("[FILE] file-150100.txt")))
	b.compare("List 200,000 entries with sizes, one page", 3, ours.calling("list_directory_with_sizes", folder, listed))

	edition, path := 0, filepath.Join(dir, "book.pdf")
	lastPage := ours.calling("read_text_file", args{"path": path, "tail": 60}, contains("--- Page 500 ---"))
	b.compare("Read a 500-page PDF, first time", 3, func() float64 {
		edition++
		fileIn(dir, "book.pdf", pdfBook(500, edition))
		return lastPage()
	})
	b.compare("Read a 500-page PDF, another page", 50, lastPage)
	b.compare("Scale a 12-megapixel photo", 3, ours.readingImage(photoIn(dir, 4000, 3000)))
}

func (c *client) readingImage(path string) contender {
	const jpegStart = `"data":"/9j/`
	return c.requesting("tools/call", args{"name": "read_media_file", "arguments": args{"path": path}}, jpegStart)
}

func photoIn(dir string, width, height int) string {
	picture := image.NewRGBA(image.Rect(0, 0, width, height))
	for i := range picture.Pix {
		picture.Pix[i] = byte(i / 4 % width * (i%4 + 1))
	}
	var out bytes.Buffer
	check(jpeg.Encode(&out, picture, nil))
	return fileIn(dir, "photo.jpg", out.Bytes())
}

// pdfBook returns a PDF with 50 lines a page. Editions differ, so that no cache knows a new one.
func pdfBook(pages, edition int) []byte {
	content := "BT/F 10 Tf 12 TL 50 750 Td " + strings.Repeat(fmt.Sprintf("(A line of about the usual length for a page, in edition %d of this book.)' ", edition), 50) + "ET"
	objects, kids := []string{"<</Type/Catalog/Pages 2 0 R>>", ""}, ""
	for range pages {
		kids += fmt.Sprintf("%d 0 R ", len(objects)+1)
		objects = append(objects, fmt.Sprintf("<</Type/Page/Parent 2 0 R/Contents %d 0 R>>", len(objects)+2), fmt.Sprintf("<</Length %d>>\nstream\n%s\nendstream", len(content), content))
	}
	objects[1] = fmt.Sprintf("<</Type/Pages/Count %d/Kids[%s]/Resources<</Font<</F<</Subtype/Type1/BaseFont/Helvetica>>>>>>>>", pages, kids)
	out, table := []byte("%PDF-1.4\n"), "0000000000 65535 f \n"
	for i, object := range objects {
		table += fmt.Sprintf("%010d 00000 n \n", len(out))
		out = fmt.Appendf(out, "%d 0 obj\n%s\nendobj\n", i+1, object)
	}
	return fmt.Appendf(out, "xref\n0 %d\n%strailer\n<</Size %[1]d/Root 1 0 R>>\nstartxref\n%[3]d\n%%%%EOF\n", len(objects)+1, table, len(out))
}
