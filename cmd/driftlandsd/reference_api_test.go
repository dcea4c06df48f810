package main

import (
	"go/ast"
	"go/types"
	"net/http"
	"reflect"
	"slices"
	"strconv"
	"strings"
	"testing"

	"driftlands/internal/admin"
)

const apiIntroduction = "The admin API is plain HTTP, on loopback unless `--admin-listen` says otherwise. " +
	"`admin.json` in the world's folder has its\n`address` and `token`.\n\n" +
	"```sh\ncurl -H \"Authorization: Bearer $(jq -r .token admin.json)\" \"$(jq -r .address admin.json)/status\"\n```\n\n" +
	"A request is a JSON body of up to 16 KiB. A `GET` may use a query string instead, such as `/activity?player=Eve`.\n" +
	"The same address serves Go's profiles at `/debug/pprof/`, and `/metrics`, which alone needs no token.\n"

var roleMeanings = map[admin.Role]string{
	admin.ReadOnly: "Has a key from `driftlandsd cohost add --read-only`, and uses it as a co-host does",
	admin.CoHost: "Has a key from `driftlandsd cohost add`, and uses the same routes below `/host/api` on the game's port, " +
		"as in `curl -H \"Authorization: Bearer $KEY\" https://example.org/game/host/api/status`. " +
		"The status and the errors show them no path or secret",
	admin.Operator: "Has the admin API's token",
	admin.Owner: "Has the owner's page open, on the server's own machine. Only that page uses these routes, " +
		"below `/owner/api` on the admin listener, and they may change in any release",
}

// A failure is a status that a route may answer with.
type failure struct {
	status  int
	meaning string
}

var failures = []failure{
	{http.StatusBadRequest, "The request is invalid. The command exits 2"},
	{http.StatusUnauthorized, "The token or the co-host's key is missing or wrong"},
	{http.StatusForbidden, "The connection is not safe for a co-host's key. " +
		"Or the key is read-only and the route needs a co-host's, and then the answer also has `readOnly: true`"},
	{http.StatusNotFound, "There is no such route for this role, or the world has no co-host. The body may not be JSON"},
	{http.StatusConflict, "The action could not be done. The command exits 1"},
	{http.StatusGone, "A `Driftlands-Run` header names a run that has ended"},
	{http.StatusRequestEntityTooLarge, "An upload has over 64 MiB, or does not state its length"},
	{http.StatusMisdirectedRequest, "A `Driftlands-World` header names another world"},
	{http.StatusTooManyRequests, "A co-host has taken 200 actions in a burst, and now has one every 15 s. " +
		"Or too many event streams are open"},
	{http.StatusServiceUnavailable, "The server is a waiting standby, or is stopping or reloading"},
}

func TestTheReferenceOfTheAPIIsThatOfTheCode(t *testing.T) {
	var p page
	p.WriteString("# API\n\n" + generatedNote)
	p.paragraph("%s", apiIntroduction)

	p.paragraph("## Roles")
	p.paragraph("A role may use the routes of its own and of those above it here. A field that it may not see comes empty.")
	p.table("Role", "Who")
	for _, role := range admin.Roles {
		if roleMeanings[role] == "" {
			t.Errorf("roleMeanings lacks %s", role)
		}
		p.row("`"+string(role)+"`", roleMeanings[role])
	}

	p.paragraph("## Errors")
	p.paragraph("A failure answers `{error}`.")
	p.table("Status", "Meaning")
	for _, f := range failures {
		p.row(strconv.Itoa(f.status), f.meaning)
	}

	p.paragraph("## Routes")
	p.paragraph("%sEach route that changes anything is logged under the caller's name.", aboutShapes)
	descriptions := routeDescriptions(t)
	for _, spec := range admin.Routes {
		if descriptions[spec.Route] == "" {
			t.Errorf("the declaration of %s needs a comment that starts with its name", spec.Route)
		}
		p.paragraph("### `%s`", spec.Route)
		p.paragraph("%s", descriptions[spec.Route])
		p.route(spec)
	}
	checkPage(t, "api.md", p.String())
}

func (p *page) route(spec admin.Spec) {
	p.table("Least role", "`"+string(spec.Role)+"`")
	if spec.Name != "" {
		p.row("Command", "`driftlandsd "+spec.Name+"`")
	}
	if shape := shapeOf(spec.Request); shape != "{}" {
		p.row("Request", "`"+shape+"`")
	}
	if ranges := rangesOf(spec.Request); ranges != nil {
		p.row("Ranges", strings.Join(ranges, "; "))
	}
	p.row("Answer", "`"+shapeOf(spec.Answer)+"`")
	for _, role := range admin.Roles {
		if hidden := hiddenFrom(role, spec.Answer, ""); hidden != nil && role.Includes(spec.Role) {
			p.row("Empty for `"+string(role)+"`", strings.Join(hidden, ", "))
		}
	}
}

func rangesOf(request reflect.Type) (ranges []string) {
	for _, field := range jsonFieldsOf(request) {
		low, high := field.Tag.Get("min"), field.Tag.Get("max")
		if high != "" {
			ranges = append(ranges, "`"+field.key+"` "+low+" to "+high)
		} else if low != "" {
			ranges = append(ranges, "`"+field.key+"` from "+low)
		}
	}
	return ranges
}

// hiddenFrom lists the paths of the fields that a role does not see.
func hiddenFrom(role admin.Role, t reflect.Type, prefix string) (paths []string) {
	if t = elementOf(t); !isObject(t) {
		return nil
	}
	for _, field := range jsonFieldsOf(t) {
		if role.Sees(field.StructField) {
			paths = append(paths, hiddenFrom(role, field.Type, prefix+field.key+".")...)
		} else {
			paths = append(paths, "`"+prefix+field.key+"`")
		}
	}
	return paths
}

// routeDescriptions returns the comment on each route's declaration, without the Go name that it starts with.
func routeDescriptions(t *testing.T) map[string]string {
	descriptions := map[string]string{}
	for _, declaration := range nodesOf[*ast.ValueSpec](t, "admin") {
		text, isNamed := strings.CutPrefix(declaration.Doc.Text(), declaration.Names[0].Name+" ")
		for node := range ast.Preorder(declaration) {
			if pair, ok := node.(*ast.KeyValueExpr); ok && isNamed && types.ExprString(pair.Key) == "Route" {
				descriptions[strings.Trim(types.ExprString(pair.Value), `"`)] = strings.ToUpper(text[:1]) + text[1:]
			}
		}
	}
	return descriptions
}

func TestTheReferenceOfTheAPIHasEveryStatusThatItFailsWith(t *testing.T) {
	for _, call := range slices.Concat(nodesOf[*ast.CallExpr](t, "admin"), nodesOf[*ast.CallExpr](t, "daemon")) {
		if !strings.HasSuffix(types.ExprString(call.Fun), "WriteError") {
			continue
		}
		name := types.ExprString(call.Args[1])
		isNamed := func(f failure) bool {
			return name == "http.Status"+strings.ReplaceAll(http.StatusText(f.status), " ", "")
		}
		if !slices.ContainsFunc(failures, isNamed) {
			t.Errorf("failures lacks %s", name)
		}
	}
}
