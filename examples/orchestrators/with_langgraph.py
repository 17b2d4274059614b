"""Two LangGraph agents that share a plan."""

from typing import Any

from file_tools import file_tools
from langchain.agents import create_agent
from langchain_core.language_models.fake_chat_models import GenericFakeChatModel
from langchain_core.messages import AIMessage, HumanMessage
from langgraph.graph import START, MessagesState, StateGraph
from langsmith import tracing_context
from script import REPLIES, TURNS, project


class ScriptedModel(GenericFakeChatModel):
    def bind_tools(self, tools: Any, **options: Any) -> "ScriptedModel":
        return self


def model_for(name: str) -> ScriptedModel:
    """Put your own model here."""
    replies = (
        AIMessage(reply)
        if isinstance(reply, str)
        else AIMessage("", tool_calls=[{"id": f"{name}-{n}", "name": reply[0], "args": reply[1]}])
        for n, reply in enumerate(REPLIES[name])
    )
    return ScriptedModel(messages=replies)


def node(agent: Any, task: str) -> Any:
    return lambda state: agent.invoke({"messages": [*state["messages"], HumanMessage(task)]})


def main() -> None:
    with project() as workspace, tracing_context(enabled=False):
        agents = {
            name: create_agent(model_for(name), file_tools(workspace.session(name)), name=name)
            for name in REPLIES
        }
        steps = [(f"turn {n}", node(agents[name], task)) for n, (name, task) in enumerate(TURNS)]
        graph = StateGraph(MessagesState).add_sequence(steps).add_edge(START, steps[0][0])
        graph.compile().invoke({"messages": []})


if __name__ == "__main__":
    main()
