// Does for an episode what OpenCode has no setting for. OpenCode skips a plugin
// that fails to load, so nothing is forbidden by this one alone.
import { announce, ask } from "./ask.mjs"

export const Vigil = async ({ client }, { servers, shellEnv, hook, agent, granted }) => {
  // A retry event lacks the status, headers and body that say what kind of failure it is.
  let refusal
  globalThis.fetch = new Proxy(globalThis.fetch, {
    async apply(fetch, self, args) {
      refusal = undefined
      const response = await Reflect.apply(fetch, self, args)
      if (response.status >= 400) {
        const retryAfter = ["retry-after", "retry-after-ms"].map((name) => [name, response.headers.get(name) ?? undefined])
        const body = await response.clone().text().catch(() => "")
        refusal = { statusCode: response.status, responseHeaders: Object.fromEntries(retryAfter), responseBody: body.slice(0, 8000) }
      }
      return response
    },
  })

  const unchecked = [...servers]

  return {
    // A login can bring an organisation's configuration with it.
    async config(config) {
      for (const name of Object.keys(config.mcp ?? {})) {
        if (!servers.includes(name)) delete config.mcp[name]
      }
      if (!hook) return
      try {
        announce(hook)
      } catch (error) {
        console.error(error.message)
        process.exit(1)
      }
      config.agent[agent].permission = granted
    },

    // OpenCode goes on without a server that does not start, and says nothing.
    async "chat.params"() {
      if (unchecked.length === 0) return
      const { data } = await client.mcp.status()
      for (const server of unchecked.splice(0)) {
        if (data?.[server]?.status !== "connected") process.stdout.write(JSON.stringify({ type: "server_failed", server }) + "\n")
      }
    },

    async "tool.execute.before"({ tool, callID }, { args }) {
      const denial = hook && (await ask(hook, { tool, callID, args }))
      if (denial) throw new Error(denial)
    },

    async "shell.env"(_, output) {
      for (const [name, value] of Object.entries(shellEnv)) output.env[name] = value ?? undefined
    },

    // OpenCode retries in silence, for as long as the provider asks.
    async event({ event }) {
      const status = event.properties?.status
      if (event.type !== "session.status" || status?.type !== "retry") return
      const error = { name: "APIError", data: { ...refusal, message: status.message, isRetryable: true } }
      process.stdout.write(JSON.stringify({ type: "retry", attempt: status.attempt, waitMs: status.next - Date.now(), error }) + "\n")
    },
  }
}
