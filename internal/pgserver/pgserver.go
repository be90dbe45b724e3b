// Package pgserver starts throwaway PostgreSQL servers on loopback, for tests and benchmarks.
package pgserver

import (
	"errors"
	"fmt"
	"net"
	"os"
	"os/exec"
	"os/user"
	"path/filepath"
	"slices"
	"strconv"
)

// ErrNotInstalled means that this machine has no PostgreSQL server programs.
var ErrNotInstalled = errors.New("PostgreSQL is not installed: initdb is neither on the PATH nor under /usr/lib/postgresql")

// Server is a running server. Its superuser is postgres, without a password.
type Server struct {
	Port          int
	programs, dir string
}

// Start makes an empty UTF-8 cluster with the C collation, and starts it. The caller stops it.
func Start() (_ *Server, err error) {
	s := &Server{}
	initdb, err := exec.LookPath("initdb")
	if installed, _ := filepath.Glob("/usr/lib/postgresql/*/bin/initdb"); err != nil && len(installed) > 0 {
		initdb = slices.Max(installed)
	} else if err != nil {
		return nil, ErrNotInstalled
	}
	s.programs = filepath.Dir(initdb)
	if s.Port, err = freePort(); err != nil {
		return nil, err
	}
	if s.dir, err = os.MkdirTemp("", "sortless-postgres-"); err != nil {
		return nil, err
	}
	err = s.own()
	if err == nil {
		err = s.run("initdb", "--no-sync", "--auth=trust", "--username=postgres", "--encoding=UTF8", "--locale=C", "data")
	}
	if err == nil {
		settings := fmt.Sprintf("-p %d -c listen_addresses=127.0.0.1 -c unix_socket_directories= -c fsync=off -c timezone=UTC", s.Port)
		err = s.run("pg_ctl", "start", "--wait", "--pgdata=data", "--log=log", "--options="+settings)
	}
	if err != nil {
		return nil, errors.Join(err, os.RemoveAll(s.dir))
	}
	return s, nil
}

// DSN is the address of the database postgres.
func (s *Server) DSN() string {
	return fmt.Sprintf("postgres://postgres@127.0.0.1:%d/postgres?sslmode=disable", s.Port)
}

// Stop ends the server and deletes its files.
func (s *Server) Stop() error {
	return errors.Join(s.run("pg_ctl", "stop", "--wait", "--mode=immediate", "--pgdata=data"), os.RemoveAll(s.dir))
}

// stranger runs the server for root, whom PostgreSQL refuses.
const stranger = "nobody"

func (s *Server) own() error {
	if os.Geteuid() != 0 {
		return nil
	}
	account, err := user.Lookup(stranger)
	if err != nil {
		return err
	}
	id, err := strconv.Atoi(account.Uid)
	return errors.Join(err, os.Chown(s.dir, id, -1))
}

func (s *Server) run(program string, arguments ...string) error {
	line := append([]string{filepath.Join(s.programs, program)}, arguments...)
	if os.Geteuid() == 0 {
		line = append([]string{"runuser", "-u", stranger, "--"}, line...)
	}
	command := exec.Command(line[0], line[1:]...)
	command.Dir = s.dir
	if out, err := command.CombinedOutput(); err != nil {
		return fmt.Errorf("%s: %w: %s", program, err, out)
	}
	return nil
}

func freePort() (int, error) {
	listener, err := net.Listen("tcp", "127.0.0.1:0")
	if err != nil {
		return 0, err
	}
	return listener.Addr().(*net.TCPAddr).Port, listener.Close()
}
