"""Each course's face template, from its making to its erasure. Only its random name is told to the site."""

import asyncio
import contextlib
import secrets
from collections.abc import Iterable
from typing import TYPE_CHECKING

from heedful.errors import HeedfulError, StoreError
from heedful.student import outbox
from heedful.student.courses import DAY, Course, StoredTemplate
from heedful.student.site_link import LinkState, SiteLink
from heedful_contract import Enrolling

from .store.buffered import BufferedStore
from .system import CLOCK, SIGNER
from .tasks import Tasks

if TYPE_CHECKING:
    from heedful.identity.likeness import FaceEmbedding


def erasure_notice(course: Course) -> outbox.SignedRequest:
    return outbox.signed(course, Enrolling(None), SIGNER)


class Templates:
    """The keyring and NumPy are loaded only for a student who has a template."""

    def __init__(self, store: BufferedStore, tasks: Tasks) -> None:
        self._store = store
        self._tasks = tasks
        self._opened: dict[str, FaceEmbedding | None] = {}  # by template id; None while its key is fetched
        self._problems: dict[str, HeedfulError] = {}

    def erase_expired(self, links: Iterable[SiteLink]) -> None:
        stored = self._store.snapshot.templates
        for link in links:
            template = stored.get(link.course.device)
            if template and (link.state is LinkState.REMOVED or link.site_time >= template.expiry(link.course)):
                with contextlib.suppress(StoreError):  # it is tried again
                    self.erase(link.course)
        for gone in self._opened.keys() - {template.id for template in stored.values()}:
            del self._opened[gone]

    def problem(self, template: StoredTemplate) -> HeedfulError | None:
        return self._problems.get(template.id)

    def for_lecture(self, course: Course) -> "FaceEmbedding | None":
        """None until it has been opened, which is first tried here: a keyring may ask for a password."""
        template = self._store.snapshot.templates.get(course.device)
        if not template or "identity" not in course.asked:
            return None
        if template.id not in self._opened:
            self._opened[template.id] = None
            self._tasks.start(self._open(template))
        if self._opened[template.id] and CLOCK.wall() - template.used_at > DAY:
            self._store.save((template.id, "used"), lambda: self._store.direct.use_template(template))
        return self._opened[template.id]

    async def keep(self, course: Course, consent: str, embedding: "FaceEmbedding") -> None:
        from .store import keys, sealing

        name = secrets.token_hex(12)
        key = sealing.new_key()
        await asyncio.to_thread(keys.keep, self._store.direct.folder, name, key)
        now = CLOCK.wall()
        template = StoredTemplate(name, course.device, consent, now, now, sealing.seal(embedding, key, course.device))
        notice = outbox.signed(course, Enrolling(name), SIGNER)
        try:
            self.forget_keys(self._store.direct.set_template(course.device, template, notice))
        except StoreError:
            self.forget_keys([name])
            raise

    def erase(self, course: Course) -> None:
        self.forget_keys(self._store.direct.set_template(course.device, None, erasure_notice(course)))

    def forget_keys(self, template_ids: Iterable[str]) -> None:
        for name in template_ids:
            from .store import keys

            asyncio.get_running_loop().run_in_executor(None, keys.forget, self._store.direct.folder, name)

    async def _open(self, template: StoredTemplate) -> None:
        from .store import keys, sealing

        try:
            key = await asyncio.to_thread(keys.fetch, self._store.direct.folder, template.id)
            self._opened[template.id] = sealing.unseal(template.sealed, key, template.device)
        except (HeedfulError, OSError) as error:
            self._problems[template.id] = HeedfulError(str(error), getattr(error, "code", "key_lost"))
