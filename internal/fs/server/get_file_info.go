package server

import (
	"context"
	"io/fs"
	"strings"
	"time"

	"github.com/mcptrio/mcptrio/pkg/sandbox"
	"github.com/mcptrio/mcptrio/pkg/tool"
)

type getFileInfoArgs struct {
	Path string `json:"path"`
}

func (s *server) getFileInfoTool() tool.Tool {
	return newTool(s, tool.Spec{
		Name:        "get_file_info",
		Title:       "Get file details",
		Description: "Show a file's or folder's size, times, type and permissions.",
		Hints:       tool.Reads,
	}, getFileInfo)
}

func getFileInfo(_ context.Context, r request, args getFileInfoArgs) (tool.Result, error) {
	entry, err := r.box.Resolve(args.Path, sandbox.Read)
	if err != nil {
		return tool.Result{}, err
	}
	defer entry.Close()
	parent, err := entry.Parent()
	if err != nil || !entry.Exists {
		return tool.Result{}, &fs.PathError{Op: "stat", Path: entry.Path, Err: fs.ErrNotExist}
	}
	info := entry.Info
	created := "unknown"
	if at, known := parent.Created(entry.Name()); known {
		created = formatTime(at)
	}
	result := tool.Textf("size: %d\ncreated: %s\nmodified: %s\naccessed: %s\nisDirectory: %t\nisFile: %t\npermissions: %03o",
		info.Size, created, formatTime(info.ModTime), formatTime(info.AccessTime), info.Mode.IsDir(), info.Mode.IsRegular(), uint32(info.Mode.Perm()))
	switch {
	case info.Mode&fs.ModeNamedPipe != 0:
		result.Notef("It is a named pipe.")
	case info.Mode&fs.ModeSocket != 0:
		result.Notef("It is a socket.")
	case info.Mode&fs.ModeDevice != 0:
		result.Notef("It is a device.")
	}
	return result, nil
}

// formatTime writes a time as JavaScript does, which is what the official server's users parse.
func formatTime(t time.Time) string {
	return strings.Replace(t.Format("Mon Jan 02 2006 15:04:05 GMT-0700 (MST)"), "(UTC)", "(Coordinated Universal Time)", 1)
}
