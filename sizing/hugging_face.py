"""Reads a repository's config.json and the sizes of its files. It fetches no weights or code."""

import re
import time
from collections import Counter
from collections.abc import Iterator
from contextvars import ContextVar
from dataclasses import replace
from urllib.parse import urlsplit

import httpx2
from huggingface_hub import (
    HfApi,
    ModelInfo,
    errors,
    get_session,
    hf_hub_url,
    hf_raise_for_status,
    set_client_factory,
)

from sizing import quantisation
from sizing.catalogue import BUILT_IN, WHOLE_REPOSITORY, Model
from sizing.model_names import repository_in
from sizing.pasted import read_language_model
from workshop.errors import Invalid, Refused

SECONDS = 8.0
MAX_REPLY_BYTES = 2_000_000
_UNREADABLE = "We could not read Hugging Face just now. Try again later."
_SHARD = re.compile(r"-\d{5}-of-\d{5}")
# A GGUF repository also holds its image encoder, a small draft model and calibration data.
_NOT_THE_MODEL = re.compile(r"(^|/)(mmproj|mtp[-/]|imatrix)|[-._]mmproj")
_allowed: ContextVar[tuple[str, float]] = ContextVar("allowed")


def fetch(repository: str, endpoint: str) -> Model:
    """Raises `Refused`, with a message for whoever asked."""
    _allowed.set((urlsplit(endpoint).netloc, time.monotonic() + SECONDS))
    hub = HfApi(endpoint=endpoint, token=False)
    try:
        info = hub.model_info(repository, files_metadata=True, timeout=SECONDS)
        model = _counted(info, repository, endpoint)
        copies = {tag: 8 * size / 1e9 / model.params_b for tag, size in _sizes(info).items()}
    except errors.GatedRepoError:
        raise Refused(
            f"{repository} is gated, so we cannot read it. Paste its config.json instead."
        ) from None
    except errors.EntryNotFoundError:
        raise Refused(f"{repository} has no config.json for us to count it from.") from None
    except errors.HfHubHTTPError as error:
        is_missing = error.response.status_code in (401, 403, 404)
        missing = f"Hugging Face has no public model called {repository}."
        raise Refused(missing if is_missing else _UNREADABLE) from None
    except Invalid as why:
        cause = why.errors["config"].partition(" Which model")[0]
        raise Refused(f"We found {repository}. {cause} Give its size instead.") from None
    except (httpx2.HTTPError, OSError, ValueError, TypeError, KeyError, AttributeError):
        # The library raises the last four for a reply that is not what it expected.
        raise Refused(_UNREADABLE) from None
    if copies.get(WHOLE_REPOSITORY, 0) > 24:
        # Weights that are published in 32 bits are run in 16.
        copies[WHOLE_REPOSITORY] /= 2
    likely = tuple((tag, round(bits, 2)) for tag, bits in copies.items() if 1 <= bits <= 33)
    if copies and not likely:
        raise Refused(f"The files in {repository} are not the size that its config.json describes.")
    return replace(model, name=repository, is_looked_up=True, copies=likely)


def _counted(info: ModelInfo, repository: str, endpoint: str) -> Model:
    """A GGUF repository seldom has a config, but its card names the model that it is a copy of."""
    if "config.json" not in (each.rfilename for each in info.siblings or []):
        bases = info.card_data.base_model if info.card_data else None
        base = repository_in(bases if isinstance(bases, str) else next(iter(bases or []), ""))
        if info.gguf or any(each.rfilename.endswith(".gguf") for each in info.siblings or []):
            # The original is often gated, and may be in the catalogue already.
            if (known := BUILT_IN.look_up(base or repository)).is_exact and known.model:
                return known.model
            repository = base or repository
    reply = get_session().get(hf_hub_url(repository, "config.json", endpoint=endpoint))
    hf_raise_for_status(reply)
    counted = read_language_model(reply.text)
    return Model(repository, counted.params_b, counted.shape, counted.context, counted.bits)


def _sizes(info: ModelInfo) -> dict[str, int]:
    """The bytes in each copy of the weights, whose shards are added together."""
    files: Counter[str] = Counter()
    for each in info.siblings or []:
        files[_SHARD.sub("", each.rfilename.lower())] += each.size or 0
    for ending in (".safetensors", ".bin"):
        # Mistral publishes the same weights twice, and a folder holds another format's copy.
        whole = {name: size for name, size in files.items() if name.endswith(ending) and size}
        whole = {name: size for name, size in whole.items() if "/" not in name}
        own = [size for name, size in whole.items() if not name.startswith("consolidated")]
        if whole:
            return {WHOLE_REPOSITORY: sum(own or whole.values())}
    ggufs = (name for name in files if name.endswith(".gguf") and not _NOT_THE_MODEL.search(name))
    # Of two files with one tag, the larger is sorted last and so is kept.
    by_size = sorted(filter(files.get, ggufs), key=files.__getitem__)
    return {quantisation.tag_of(name.rpartition("/")[2]): files[name] for name in by_size}


class _Limited(httpx2.SyncByteStream):
    """The library's timeout is for each read, so a reply that trickles or never ends needs this."""

    def __init__(self, stream: httpx2.SyncByteStream) -> None:
        self.stream = stream

    def __iter__(self) -> Iterator[bytes]:
        size = 0
        for chunk in self.stream:
            size += len(chunk)
            if size > MAX_REPLY_BYTES or time.monotonic() > _allowed.get()[1]:
                raise httpx2.ReadError("The reply is too long or too slow.")
            yield chunk

    def close(self) -> None:
        self.stream.close()


def _check_request(request: httpx2.Request) -> None:
    """This sees every redirect too."""
    host, deadline = _allowed.get()
    seconds_left = deadline - time.monotonic()
    if request.url.netloc.decode() != host or seconds_left <= 0:
        raise httpx2.ConnectError("The request is for another host, or is too late.")
    request.extensions["timeout"] = httpx2.Timeout(seconds_left).as_dict()


def _limit_reply(reply: httpx2.Response) -> None:
    if isinstance(reply.stream, httpx2.SyncByteStream):
        reply.stream = _Limited(reply.stream)


set_client_factory(
    lambda: httpx2.Client(
        event_hooks={"request": [_check_request], "response": [_limit_reply]},
        headers={"Accept-Encoding": "identity"},
        follow_redirects=True,
        max_redirects=3,
    )
)
