package bench

import (
	"fmt"
	"os"
	"runtime"
	"strings"

	"golang.org/x/sys/cpu"
)

// A Machine is where a run took place.
type Machine struct {
	CPU   string `json:"cpu,omitempty"` // known only on Linux
	AVX2  bool   `json:"avx2"`
	Cores int    `json:"cores"`
	OS    string `json:"os"`
	Arch  string `json:"arch"`
	Go    string `json:"go"`
}

// ThisMachine describes the machine that the program runs on.
func ThisMachine() Machine {
	m := Machine{AVX2: cpu.X86.HasAVX2, Cores: runtime.GOMAXPROCS(0), OS: runtime.GOOS, Arch: runtime.GOARCH, Go: runtime.Version()}
	info, _ := os.ReadFile("/proc/cpuinfo")
	for line := range strings.Lines(string(info)) {
		if key, value, _ := strings.Cut(line, ":"); strings.TrimSpace(key) == "model name" {
			m.CPU = strings.TrimSpace(value)
			break
		}
	}
	return m
}

func (m Machine) String() string {
	var parts []string
	if m.CPU != "" {
		parts = append(parts, m.CPU)
	}
	if m.AVX2 {
		parts = append(parts, "AVX2")
	}
	cores := fmt.Sprint(m.Cores, " cores")
	if m.Cores == 1 {
		cores = "1 core"
	}
	return strings.Join(append(parts, cores, m.OS+"/"+m.Arch, m.Go), ", ")
}
