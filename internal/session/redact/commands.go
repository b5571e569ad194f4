package redact

import (
	"slices"
	"strings"
)

// A program says which of its arguments are passwords. Flags that say so themselves,
// such as --password, need no entry.
type program struct {
	flags      string // separated by spaces
	subcommand string // that must come first, if any
	attached   bool   // the flag alone asks for the password, and the next word is something else
	afterUser  string // what stands between a user and the password, if the flag takes both
	wraps      bool   // the flags after the first operand are another program's
}

func programNamed(name string) (program, bool) {
	switch name {
	case "mysql", "mysqldump", "mysqladmin", "mysqlimport", "mysqlshow", "mysqlcheck", "mysqlsh", "mysqlpump", "mycli",
		"mariadb", "mariadb-dump", "mariadb-admin", "7z", "7za", "rar", "unrar":
		return program{flags: "-p", attached: true}, true
	case "sshpass":
		return program{flags: "-p", wraps: true}, true
	case "docker", "podman", "nerdctl", "buildah", "skopeo", "helm", "oras", "crane", "az", "oc", "cf":
		return program{flags: "-p", subcommand: "login"}, true
	case "mongo", "mongosh", "mongodump", "mongorestore", "mongoexport", "mongoimport", "cqlsh", "cypher-shell", "twine", "rabbitmqadmin":
		return program{flags: "-p"}, true
	case "sqlcmd", "bcp", "mosquitto_pub", "mosquitto_sub", "ipmitool", "zip", "unzip":
		return program{flags: "-P"}, true
	case "redis-cli", "valkey-cli":
		return program{flags: "-a"}, true
	case "ldapsearch", "ldapadd", "ldapmodify", "ldapdelete", "ldapwhoami", "ldappasswd":
		return program{flags: "-w"}, true
	case "ssh-keygen":
		return program{flags: "-N -P"}, true
	case "openssl":
		return program{flags: "-pass -passin -passout -password", afterUser: "pass:"}, true
	case "gh":
		return program{flags: "-b --body", subcommand: "secret"}, true
	case "security":
		return program{flags: "-w", subcommand: "add-generic-password"}, true
	case "curl":
		return program{flags: "-u -su -U --user --proxy-user", afterUser: ":"}, true
	case "http", "https", "xh":
		return program{flags: "-a --auth", afterUser: ":"}, true
	case "smbclient":
		return program{flags: "-U --user", afterUser: "%"}, true
	case "lftp":
		return program{flags: "-u", afterUser: ","}, true
	}
	return program{}, false
}

// A command follows the arguments of one run of a program.
type command struct {
	program
	expecting bool // the last word was a password's flag
	over      bool
}

// notPassword is what follows -p when "mysql" names a container or a folder.
var notPassword = pattern(`^(?:[\d.:]+:\d+|rint0?|rune|erm|ath)$`)

// next takes an argument, and returns where in it a password starts, or -1.
func (c *command) next(word string) int {
	at := c.valueStart(word)
	if at < 0 {
		return -1
	}
	if c.afterUser != "" {
		i := strings.Index(word[at:], c.afterUser)
		if i < 0 {
			return -1
		}
		at += i + len(c.afterUser)
	}
	if value := strings.Trim(word[at:], `"'`); isPlaceholder(value) || isProse(value) || notPassword().MatchString(value) {
		return -1
	}
	return at
}

// valueStart returns where in a word the value of a password's flag starts, or -1.
func (c *command) valueStart(word string) int {
	expecting, isFlag := c.expecting, strings.HasPrefix(word, "-")
	c.expecting = false
	flag, _, hasValue := strings.Cut(word, "=")
	switch {
	case c.over:
	case c.subcommand != "":
		if word == c.subcommand {
			c.subcommand = ""
		}
	case expecting && !isFlag:
		return 0
	case listed(word, c.flags):
		c.expecting = !c.attached
	case hasValue && listed(flag, c.flags):
		return len(flag) + 1
	case isFlag && listed(upTo(word, 2), c.flags):
		return 2
	case !isFlag && c.wraps:
		c.over = true
	}
	return -1
}

// commands follows a list of words, of which any may name a program.
type commands []command

// next takes a word, and returns where in it a password starts, or -1.
func (list *commands) next(word string) int {
	at := -1
	for i := range *list {
		at = max(at, (*list)[i].next(word))
	}
	if named, ok := programNamed(word[strings.LastIndexByte(word, '/')+1:]); ok {
		const nested = 4 // ssh, then docker, then the client, and a host named like one
		*list = append(slices.Delete(*list, 0, max(len(*list)+1-nested, 0)), command{program: named})
	}
	return at
}
