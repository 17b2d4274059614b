"""Two CrewAI agents that share a plan."""

import json
import os
from typing import Any

# CrewAI reports to its makers unless it is told not to before it is imported.
os.environ["CREWAI_DISABLE_TELEMETRY"] = os.environ["CREWAI_DISABLE_TRACKING"] = "true"
os.environ["CREWAI_DISABLE_VERSION_CHECK"] = os.environ["OTEL_SDK_DISABLED"] = "true"
os.environ["CREWAI_TRACING_ENABLED"] = "false"

from crewai import Agent, BaseLLM, Crew, Task
from crewai.tools import tool
from file_tools import file_tools
from script import REPLIES, TURNS, project


class ScriptedModel(BaseLLM):
    replies: list[Any]

    def call(self, messages: Any, *arguments: Any, **options: Any) -> str:
        reply = self.replies.pop(0)
        if isinstance(reply, str):
            return f"Thought: That is all.\nFinal Answer: {reply}"
        return f"Thought: Next.\nAction: {reply[0]}\nAction Input: {json.dumps(reply[1])}"


def model_for(name: str) -> BaseLLM:
    """Put your own model here."""
    return ScriptedModel(model="scripted", replies=list(REPLIES[name]))


def main() -> None:
    with project() as workspace:
        agents = {
            name: Agent(
                role=name,
                goal="Get the plan carried out.",
                backstory="You share plan.md with another agent.",
                llm=model_for(name),
                tools=[tool(function) for function in file_tools(workspace.session(name))],
                cache=False,  # A cached read would be the stale text again.
            )
            for name in REPLIES
        }
        tasks = [
            Task(description=task, expected_output="One sentence.", agent=agents[name])
            for name, task in TURNS
        ]
        Crew(agents=list(agents.values()), tasks=tasks, cache=False, tracing=False).kickoff()


if __name__ == "__main__":
    main()
