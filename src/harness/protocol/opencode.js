// Written by ray-wrap. `ray-wrap setup opencode --remove` deletes this file.
import { spawn } from "node:child_process"
import { existsSync } from "node:fs"

const [executable, ...words] = [/* command */]
const EVENTS = /^(session\.(created|status|error)|(permission|question)\.(asked|replied|rejected))$/

const server = async () => {
  const subagents = new Set()
  let queue = Promise.resolve()

  // One call at a time keeps the events in order, and OpenCode waits for none of them.
  const send = (event, payload) => {
    const call = (resolve) => {
      // An upgrade may have moved it.
      const program = existsSync(executable) ? executable : "ray-wrap"
      const hook = spawn(program, [...words, event], { stdio: ["pipe", "ignore", "ignore"], timeout: 5000 })
      hook.on("error", resolve).on("close", resolve)
      hook.stdin.on("error", () => {}).end(JSON.stringify(payload))
    }
    queue = queue.then(() => new Promise(call)).catch(() => {})
  }

  return {
    event: async ({ event }) => {
      const { info, sessionID } = event.properties ?? {}
      if (event.type === "session.created" && info?.parentID) subagents.add(info.id)
      // A subagent's dialogs are the user's to answer, but its turns are not the terminal's.
      const ofSubagent = event.type.startsWith("session.") && subagents.has(sessionID)
      if (EVENTS.test(event.type) && !ofSubagent) send(event.type, event)
    },
    "chat.message": async ({ sessionID, model }, { parts }) => {
      const prompt = parts?.find((part) => part.type === "text" && !part.synthetic)?.text
      if (prompt && !subagents.has(sessionID)) send("chat.message", { sessionID, prompt, model: model?.modelID })
    },
    "experimental.text.complete": async ({ sessionID }, { text }) => {
      if (!subagents.has(sessionID)) send("text.complete", { sessionID, text })
    },
  }
}

// OpenCode 1 calls `server`. OpenCode 2 calls `setup`, in a service that all its terminals share.
// That version tells each terminal its state by status reports, so `setup` has nothing to do.
export default { id: "ray-wrap", server, setup() {} }
