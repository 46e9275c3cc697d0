package process

import (
	"context"
	"errors"
	"fmt"
	"os"
	"sync"
	"syscall"
	"time"
	"unsafe"

	"golang.org/x/sys/windows"
)

// A Launcher needs no helper here. Each command gets a Job Object, which holds every descendant and
// ends them when its handle closes, even if this process is killed. It is safe for concurrent use.
type Launcher struct {
	maxProcesses int
	done         context.Context // cancelled by Close
	cancel       context.CancelFunc
	jobs         sync.WaitGroup
}

// NewLauncher returns a launcher whose commands may each have so many processes at once.
func NewLauncher(maxProcesses int) *Launcher {
	done, cancel := context.WithCancel(context.Background())
	return &Launcher{maxProcesses: maxProcesses, done: done, cancel: cancel}
}

// Run starts a command.
func (l *Launcher) Run(c Command) (*Process, error) {
	if c.TTY {
		return nil, errors.New("terminals are not available on Windows")
	}
	theirs, ours, err := openPipes(c)
	if err != nil {
		return nil, err
	}
	defer closeAll(theirs[:]...)
	first, job, err := l.startInJob(c, theirs[:])
	if err != nil {
		closeAll(ours[:]...)
		return nil, fmt.Errorf("cannot start %s in %s: %w", c.Args[0], c.Dir, err)
	}
	p := newProcess()
	p.Stdin, p.Stdout, p.Stderr = ours[0], ours[1], ours[2]
	stopped, stop := context.WithCancel(l.done)
	p.Stop = func(string) { stop() }
	l.jobs.Go(func() { supervise(p, first, job, stopped.Done()) })
	return p, nil
}

// startInJob starts the process suspended, so that it has no child outside the job.
func (l *Launcher) startInJob(c Command, files []*os.File) (*os.Process, windows.Handle, error) {
	job, err := windows.CreateJobObject(nil, nil)
	if err != nil {
		return nil, 0, err
	}
	limits := windows.JOBOBJECT_EXTENDED_LIMIT_INFORMATION{BasicLimitInformation: windows.JOBOBJECT_BASIC_LIMIT_INFORMATION{
		LimitFlags:         windows.JOB_OBJECT_LIMIT_KILL_ON_JOB_CLOSE | windows.JOB_OBJECT_LIMIT_ACTIVE_PROCESS,
		ActiveProcessLimit: uint32(l.maxProcesses),
	}}
	var first *os.Process
	_, err = windows.SetInformationJobObject(job, windows.JobObjectExtendedLimitInformation, uintptr(unsafe.Pointer(&limits)), uint32(unsafe.Sizeof(limits)))
	if err == nil {
		flags := &syscall.SysProcAttr{CreationFlags: windows.CREATE_SUSPENDED | windows.CREATE_NO_WINDOW}
		first, err = os.StartProcess(c.Args[0], c.Args, &os.ProcAttr{Dir: c.Dir, Env: c.Env, Files: files, Sys: flags})
	}
	if err == nil {
		err = resumeInJob(first.Pid, job)
		if err != nil {
			_ = first.Kill()
		}
	}
	if err != nil {
		_ = windows.CloseHandle(job)
	}
	return first, job, err
}

var ntResumeProcess = windows.NewLazySystemDLL("ntdll.dll").NewProc("NtResumeProcess")

func resumeInJob(pid int, job windows.Handle) error {
	process, err := windows.OpenProcess(windows.PROCESS_SET_QUOTA|windows.PROCESS_TERMINATE|windows.PROCESS_SUSPEND_RESUME, false, uint32(pid))
	if err != nil {
		return err
	}
	defer func() { _ = windows.CloseHandle(process) }()
	if err := windows.AssignProcessToJobObject(job, process); err != nil {
		return err
	}
	if status, _, _ := ntResumeProcess.Call(uintptr(process)); status != 0 {
		return windows.NTStatus(status)
	}
	return nil
}

// supervise reports a command's exit, ends its job once it is stopped, and returns when the job is empty.
func supervise(p *Process, first *os.Process, job windows.Handle, stopped <-chan struct{}) {
	empty := make(chan struct{})
	go func() {
		exit := Exit{Code: 1}
		if state, err := first.Wait(); err == nil {
			exit.Code = state.ExitCode()
		}
		// A console's host process leaves a moment after its last program.
		exit.Lingering = !waitUntilEmpty(job, time.Now().Add(100*time.Millisecond))
		p.setExit(exit)
		waitUntilEmpty(job, time.Time{})
		close(empty)
		p.Stop("")
	}()
	<-stopped
	_ = windows.TerminateJobObject(job, 1)
	<-empty
	_ = windows.CloseHandle(job)
	close(p.Gone)
}

// waitUntilEmpty reports whether a job lost its last process before the deadline. The zero time is no deadline.
func waitUntilEmpty(job windows.Handle, deadline time.Time) bool {
	// This is JOBOBJECT_BASIC_ACCOUNTING_INFORMATION, which x/sys lacks.
	var accounting struct {
		_                     [4]int64
		_, _, activeProcesses uint32
		_                     uint32
	}
	for deadline.IsZero() || time.Now().Before(deadline) {
		err := windows.QueryInformationJobObject(job, windows.JobObjectBasicAccountingInformation,
			uintptr(unsafe.Pointer(&accounting)), uint32(unsafe.Sizeof(accounting)), nil)
		if err != nil || accounting.activeProcesses == 0 {
			return true
		}
		time.Sleep(20 * time.Millisecond)
	}
	return false
}

// Done is closed by Close.
func (l *Launcher) Done() <-chan struct{} { return l.done.Done() }

// Close ends every command, and waits for that.
func (l *Launcher) Close() {
	l.cancel()
	l.jobs.Wait()
}
