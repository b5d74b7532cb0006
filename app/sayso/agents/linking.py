"""Connecting and disconnecting, whole: the client's files, its token and its voice."""

from sayso import places, settings, tokens
from sayso.agents import links
from sayso.agents.clients import AgentClient, clients
from sayso_engines.models.library import Voices
from sayso_engines.text.languages import language_family


def connect(client: AgentClient, wishes: links.Wishes) -> links.Files:
    # Tried first, so that a file which must be left alone leaves no token behind.
    links.connecting(client, wishes, tokens.PREFIX)
    files = links.connecting(client, wishes, tokens.agent_token(client.id))
    files.save()
    give_own_voice(client.id)
    return files


def disconnect(client: AgentClient) -> links.Files:
    """The token goes first, even if the files then cannot be changed."""
    forget(client.id)
    files = links.disconnecting(client)
    files.save()
    return files


def forget(agent: str) -> None:
    """Whoever is given that name next has to ask for the microphone again."""
    tokens.revoke(agent)
    if settings.load().agent(agent).microphone == "always":
        settings.save(("agents", agent, "microphone"), None)


def rotate(agent: str) -> None:
    """A client that is linked gets the new token too."""
    tokens.revoke(agent)
    tokens.agent_token(agent)
    if (client := clients().get(agent)) and links.link_of(client).state == "stale":
        connect(client, links.Wishes())


def give_own_voice(agent: str) -> None:
    """If another agent has the default voice, and one in the same language is spare."""
    chosen = settings.load()
    if chosen.agent(agent).voice:
        return
    others = tokens.stored().agents.keys() - {agent}
    taken = {chosen.agent(other).voice or chosen.voice for other in others}
    spare = [
        voice.id
        for voice in Voices(places.models_folder()).for_language(None)
        if voice.id not in taken and language_family(voice.id) == language_family(chosen.voice)
    ]
    if chosen.voice in taken and spare:
        # High voices are slow to start.
        quickest = min(spare, key=lambda name: name.endswith("-high"))
        settings.save(("agents", agent, "voice"), quickest)
