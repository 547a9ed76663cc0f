package database

import (
	"cmp"
	"context"
	"database/sql"
	"errors"
	"fmt"
	"net"
	"net/url"
	"strings"

	"github.com/go-sql-driver/mysql"
)

// mysqlConfig reads a URL. The driver has a syntax of its own, which other tools do not share.
func mysqlConfig(address string) (*mysql.Config, error) {
	u, err := url.Parse(address)
	if err != nil || hasStrayAt(address) || u.Fragment != "" {
		return nil, errors.New("cannot read the database's URL; write mysql://USER:PASSWORD@HOST/DATABASE, " + escapeAdvice)
	}
	config := mysql.NewConfig()
	config.User, config.DBName = u.User.Username(), strings.TrimPrefix(u.Path, "/")
	config.Passwd, _ = u.User.Password()
	config.Net, config.Addr = "tcp", net.JoinHostPort(cmp.Or(u.Hostname(), "localhost"), cmp.Or(u.Port(), "3306"))
	config.Timeout, config.TLSConfig, config.Logger = connectTimeout, "preferred", &mysql.NopLogger{}
	parameters, err := url.ParseQuery(u.RawQuery)
	for name := range parameters {
		switch value := parameters.Get(name); {
		case name == "socket":
			config.Net, config.Addr = "unix", value
		case name == "tls" && (value == "true" || value == "false" || value == "skip-verify" || value == "preferred"):
			config.TLSConfig = value
		default:
			err = errors.ErrUnsupported
		}
	}
	if err != nil {
		return nil, errors.New("a mysql:// URL takes the parameters socket=PATH and tls=true, false, skip-verify or preferred; " +
			"remove any other")
	}
	return config, nil
}

func openMySQL(ctx context.Context, address string, readOnly bool) (Conn, error) {
	config, err := mysqlConfig(address)
	if err != nil {
		return nil, err
	}
	connector, err := mysql.NewConnector(config)
	if err != nil {
		return nil, err
	}
	setup := fmt.Sprintf("SET sql_mode = 'ANSI_QUOTES,STRICT_ALL_TABLES,NO_ENGINE_SUBSTITUTION', sql_notes = 1, "+
		"lock_wait_timeout = %d, innodb_lock_wait_timeout = %[1]d", int(LockTimeout.Seconds()))
	if readOnly {
		setup = "SET SESSION TRANSACTION READ ONLY"
	}
	// The driver's own time limit does not cover a server that accepts and then says nothing.
	ctx, cancel := context.WithTimeout(ctx, connectTimeout)
	defer cancel()
	return connect(ctx, sql.OpenDB(connector), "SET NAMES utf8mb4", "SET time_zone = '+00:00', autocommit = 1", setup)
}
