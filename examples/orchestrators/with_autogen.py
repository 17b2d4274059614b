"""Two AutoGen agents that share a plan."""

import asyncio
import json

from autogen_agentchat.agents import AssistantAgent
from autogen_agentchat.teams import RoundRobinGroupChat
from autogen_core import FunctionCall
from autogen_core.models import ChatCompletionClient, CreateResult, ModelInfo, RequestUsage
from autogen_ext.models.replay import ReplayChatCompletionClient
from file_tools import file_tools
from script import REPLIES, TURNS, project

ABILITIES = ModelInfo(
    function_calling=True, vision=False, json_output=False, structured_output=False, family="none"
)


def model_for(name: str) -> ChatCompletionClient:
    """Put your own model here."""
    replies = [
        reply
        if isinstance(reply, str)
        else CreateResult(
            content=[FunctionCall(f"{name}-{n}", json.dumps(reply[1]), reply[0])],
            finish_reason="function_calls",
            usage=RequestUsage(0, 0),
            cached=False,
        )
        for n, reply in enumerate(REPLIES[name])
    ]
    return ReplayChatCompletionClient(replies, model_info=ABILITIES)


async def main() -> None:
    with project() as workspace:
        agents = [
            AssistantAgent(
                name,
                model_for(name),
                tools=file_tools(workspace.session(name)),
                max_tool_iterations=10,  # So that it can read again after a refusal.
            )
            for name in ("executor", "planner")
        ]
        team = RoundRobinGroupChat(agents, max_turns=len(TURNS))
        await team.run(task="\n".join(f"{name}: {task}" for name, task in TURNS))


if __name__ == "__main__":
    asyncio.run(main())
