"""A throwaway Dovecot on free loopback ports, with one mailbox."""

import grp
import imaplib
import os
import pwd
import shutil
import subprocess
import tempfile
from base64 import b64encode
from collections.abc import Iterator
from contextlib import contextmanager
from datetime import datetime
from pathlib import Path
from typing import Self
from urllib.parse import quote

from harness.servers import free_port, listening, wait_for

USER, PASSWORD = "sales@example.com", "a p@ss/word"
_CONFIG = """
protocols = imap
listen = 127.0.0.1
base_dir = {folder}/run
state_dir = {folder}/state
log_path = {folder}/log
mail_location = maildir:{folder}/mail/box
disable_plaintext_auth = no
auth_failure_delay = 0
default_internal_user = {user}
default_internal_group = {group}
default_login_user = {user}
first_valid_uid = 1
{tls}
passdb {{
  driver = static
  args = password={{PLAIN.BASE64}}{password}
}}
userdb {{
  driver = static
  args = uid={user} gid={group} home={folder}/mail
}}
service anvil {{
  chroot =
  unix_listener anvil-auth-penalty {{
    mode = 0
  }}
}}
service imap-login {{
  chroot =
  inet_listener imap {{
    port = {port}
  }}
  inet_listener imaps {{
    port = {tls_port}
  }}
}}
"""


class Dovecot:
    def __init__(self, certificate: Path | None = None) -> None:
        """With a certificate, which holds its key too, it also speaks TLS."""
        self.port, self.tls_port, self.certificate = free_port(), free_port(), certificate
        self.folder = Path(tempfile.mkdtemp(prefix="cobaltshop-dovecot-"))
        self.sign_in = f"{quote(USER, safe='')}:{quote(PASSWORD, safe='')}"
        self.url = f"imap://{self.sign_in}@127.0.0.1:{self.port}/INBOX"

    @staticmethod
    def program() -> str | None:
        return shutil.which("dovecot", path=f"{os.environ['PATH']}:/usr/sbin")

    def __enter__(self) -> Self:
        # Dovecot refuses to read mail as root.
        user = pwd.getpwuid(os.geteuid()) if os.geteuid() else pwd.getpwnam("nobody")
        self.folder.chmod(0o755)
        (self.folder / "mail").mkdir()
        os.chown(self.folder / "mail", user.pw_uid, user.pw_gid)
        key = self.certificate
        config = _CONFIG.format(
            folder=self.folder,
            user=user.pw_name,
            group=grp.getgrgid(user.pw_gid).gr_name,
            password=b64encode(PASSWORD.encode()).decode(),
            port=self.port,
            tls_port=self.tls_port if key else 0,
            tls=f"ssl = yes\nssl_cert = <{key}\nssl_key = <{key}" if key else "ssl = no",
        )
        (self.folder / "dovecot.conf").write_text(config)
        self.start()
        return self

    def __exit__(self, *error: object) -> None:
        self.stop()
        shutil.rmtree(self.folder, ignore_errors=True)

    def start(self) -> None:
        command = [str(self.program()), "-F", "-c", str(self.folder / "dovecot.conf")]
        self.process = subprocess.Popen(command)
        wait_for(lambda: listening(self.port), "Dovecot", 20)

    def stop(self) -> None:
        self.process.terminate()
        self.process.wait()

    @contextmanager
    def client(self) -> Iterator[imaplib.IMAP4]:
        with imaplib.IMAP4("127.0.0.1", self.port) as client:
            client.login(USER, PASSWORD)
            yield client

    def deliver(self, raw: bytes, at: datetime) -> None:
        with self.client() as client:
            client.append("INBOX", "", imaplib.Time2Internaldate(at), raw)

    def flags(self) -> list[tuple[bytes, ...]]:
        """Each message's, without changing any."""
        with self.client() as client:
            client.select("INBOX", readonly=True)
            lines = client.fetch("1:*", "(FLAGS)")[1]
        return [imaplib.ParseFlags(line) for line in lines if isinstance(line, bytes)]

    def renumber(self) -> None:
        """Loses its record of UIDs, as a move to another server does. UIDVALIDITY changes."""
        self.stop()
        for index in (self.folder / "mail/box").glob("dovecot*"):
            if "uidvalidity" not in index.name:
                index.unlink()
        self.start()
