"""The functions with which code starts subagents."""

# The harness's limit on a message is well above this.
MAX_PROMPT_CHARS = 1_000_000


class RlmError(Exception):
    """A subagent could not be started, or gave no answer."""


def functions(channel):
    def ask(**message):
        reply = channel.ask(**message)
        if "error" in reply:
            raise RlmError(reply["error"])
        return reply

    def rlm(prompt, description=None, subagent_type=None):
        """Starts a subagent, and returns its handle at once."""
        if not isinstance(prompt, str) or not all(it is None or isinstance(it, str) for it in (description, subagent_type)):
            raise TypeError("rlm() takes strings.")
        if not prompt.strip() or len(prompt) > MAX_PROMPT_CHARS:
            raise ValueError("The prompt must have 1 to %d characters." % MAX_PROMPT_CHARS)
        return ask(type="rlm", prompt=prompt, description=description, agentType=subagent_type)["handle"]

    def rlm_wait(*handles, timeout=None):
        """Gives one handle's answer, or a list for several. With none, it waits for all that are unread."""
        is_single = len(handles) == 1 and isinstance(handles[0], str)
        wanted = list(handles[0] if len(handles) == 1 and not is_single else handles)
        if not all(isinstance(handle, str) for handle in wanted):
            raise TypeError("rlm_wait() takes the handles that rlm() returns.")
        limit = None if timeout is None else int(min(max(float(timeout), 0), 86_400) * 1000)
        reply = ask(type="wait", handles=wanted if handles else None, timeoutMs=limit)
        if "answers" not in reply:
            raise TimeoutError("The subagents are still working. Call rlm_wait() again.")
        answers = [RlmError(it["text"]) if it["isError"] else it["text"] for it in reply["answers"]]
        if is_single and isinstance(answers[0], RlmError):
            raise answers[0]
        return answers[0] if is_single else answers

    return {"rlm": rlm, "rlm_wait": rlm_wait, "RlmError": RlmError}
