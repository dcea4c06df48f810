// Desktop does to driftlandsd what a person and other programs do on Windows.
//
//	start COMMAND-LINE  runs a program in a new console, prints its process id, and exits with its exit code
//	read PID            prints what the console of a process shows
//	enter PID           presses Enter in that console
//	close PID           tells the process that its console is being closed
//	hold SHARE PATH     opens a file, prints a line, and keeps the file open until stdin ends
//	browse PATH URL     is the default browser, which only writes the URL to a file
package main

import (
	"fmt"
	"io"
	"log"
	"os"
	"strconv"
	"strings"
	"unsafe"

	"golang.org/x/sys/windows"
)

var kernel32 = windows.NewLazySystemDLL("kernel32.dll")

func main() {
	switch verb, argument := os.Args[1], os.Args[2]; verb {
	case "start":
		start(argument)
	case "read":
		readConsole(number(argument))
	case "enter":
		pressEnter(number(argument))
	case "close":
		sendCloseEvent(number(argument))
	case "hold":
		hold(number(argument), os.Args[3])
	case "browse":
		check(os.WriteFile(argument, []byte(os.Args[3]+"\n"), 0o600))
	default:
		log.Fatal("unknown command ", verb)
	}
}

func check(err error) {
	if err != nil {
		log.Panic(err)
	}
}

// succeeded checks the results of a system call that returns zero on failure.
func succeeded(result, _ uintptr, err error) {
	if result == 0 {
		log.Panic(err)
	}
}

func number(text string) uint32 {
	n, err := strconv.ParseUint(text, 10, 32)
	check(err)
	return uint32(n)
}

// start does without os/exec, which would give the program other standard handles than its console's.
func start(commandLine string) {
	startup := windows.StartupInfo{Cb: uint32(unsafe.Sizeof(windows.StartupInfo{}))}
	var process windows.ProcessInformation
	check(windows.CreateProcess(nil, windows.StringToUTF16Ptr(commandLine), nil, nil, false,
		windows.CREATE_NEW_CONSOLE, nil, nil, &startup, &process))
	fmt.Println(process.ProcessId)
	_, err := windows.WaitForSingleObject(process.Process, windows.INFINITE)
	check(err)
	var code uint32
	check(windows.GetExitCodeProcess(process.Process, &code))
	os.Exit(int(code))
}

// openConsole opens CONIN$ or CONOUT$ of another process.
func openConsole(pid uint32, name string) windows.Handle {
	_, _, _ = kernel32.NewProc("FreeConsole").Call() // there may be none
	succeeded(kernel32.NewProc("AttachConsole").Call(uintptr(pid)))
	console, err := windows.CreateFile(windows.StringToUTF16Ptr(name), windows.GENERIC_READ|windows.GENERIC_WRITE,
		windows.FILE_SHARE_READ|windows.FILE_SHARE_WRITE, nil, windows.OPEN_EXISTING, 0, 0)
	check(err)
	return console
}

// readConsole joins a row that is full to the next row.
func readConsole(pid uint32) {
	console := openConsole(pid, "CONOUT$")
	var info windows.ConsoleScreenBufferInfo
	check(windows.GetConsoleScreenBufferInfo(console, &info))
	row := make([]uint16, info.Size.X)
	for y := range uintptr(info.CursorPosition.Y) + 1 {
		var count uint32
		succeeded(kernel32.NewProc("ReadConsoleOutputCharacterW").Call(uintptr(console),
			uintptr(unsafe.Pointer(&row[0])), uintptr(len(row)), y<<16, uintptr(unsafe.Pointer(&count))))
		text := windows.UTF16ToString(row[:count])
		if strings.HasSuffix(text, "  ") {
			text = strings.TrimRight(text, " ") + "\n"
		}
		fmt.Print(text)
	}
}

// A keyEvent is an INPUT_RECORD that holds a KEY_EVENT_RECORD.
type keyEvent struct {
	eventType                               uint16
	isDown                                  int32
	repeatCount, virtualKey, scanCode, char uint16
	controlKeys                             uint32
}

func pressEnter(pid uint32) {
	console := openConsole(pid, "CONIN$")
	key := keyEvent{eventType: windows.KEY_EVENT, isDown: 1, repeatCount: 1, virtualKey: windows.VK_RETURN, char: '\r'}
	var count uint32
	succeeded(kernel32.NewProc("WriteConsoleInputW").Call(uintptr(console),
		uintptr(unsafe.Pointer(&key)), 1, uintptr(unsafe.Pointer(&count))))
}

// sendCloseEvent delivers the event as Windows does, on a new thread in the process that runs CtrlRoutine.
// Closing Wine's own console window kills the process without any event.
func sendCloseEvent(pid uint32) {
	process, err := windows.OpenProcess(windows.PROCESS_ALL_ACCESS, false, pid)
	check(err)
	routine := windows.NewLazySystemDLL("kernelbase.dll").NewProc("CtrlRoutine").Addr() // the same in every process
	succeeded(kernel32.NewProc("CreateRemoteThread").Call(uintptr(process), 0, 0, routine, windows.CTRL_CLOSE_EVENT, 0, 0))
}

// hold takes the FILE_SHARE flags that say what others may do with the file meanwhile.
func hold(share uint32, path string) {
	_, err := windows.CreateFile(windows.StringToUTF16Ptr(path), windows.GENERIC_READ, share, nil, windows.OPEN_EXISTING, 0, 0)
	check(err)
	fmt.Println("open")
	_, err = io.Copy(io.Discard, os.Stdin)
	check(err)
}
