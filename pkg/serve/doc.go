// Package serve turns a set of tools, prompts and resources into a complete MCP server program.
//
// Describe the server in a [Definition], and hand that to [Main]:
//
//	serve.Main(serve.Definition{
//		Name: "mcp-greet",
//		Open: func(serve.Config) (*serve.Service, error) {
//			return &serve.Service{Tools: []tool.Tool{greet}}, nil
//		},
//	})
//
// The program then speaks every revision of the protocol over stdio or, with --http, over Streamable HTTP and HTTP+SSE.
// It also has the commands call, tools and stats, an audit log, and an environment twin for each flag.
//
// # Guarantees
//
//   - Over HTTP it binds loopback unless told otherwise, asks for a token, and refuses web pages of other origins.
//   - A tool that fails or panics costs one error, and its reply never exceeds --max-output.
//   - A subscriber hears only of what it subscribed to, and one that reads slowly holds up no other client.
//
// # Life cycle
//
// Main parses the command line, calls [Definition.Open] once, and serves the [Service] until its input ends,
// a signal arrives or --idle-timeout passes. It then calls [Service.Close] and exits.
//
// Package tool declares the tools. For files, open a sandbox on [Config.Policy].
package serve
