"""Draws credentials that were never issued. It reads nothing from the scanner's table of formats."""

import base64
import json
import random
import re
import string
import textwrap
import zlib

BASE62 = string.digits + string.ascii_uppercase + string.ascii_lowercase
ALPHABETS = {
    "a": BASE62,
    "u": BASE62 + "-_",
    "h": "0123456789abcdef",
    "H": "0123456789ABCDEF",
    "d": string.digits,
    "U": string.ascii_uppercase + string.digits,
    "l": string.ascii_lowercase + string.digits,
    "L": string.ascii_letters,
    "3": string.ascii_uppercase + "234567",
    "p": BASE62 + "!#%^*",
}
# <a24> is 24 characters of alphabet "a", <b64> is 64 bytes in base64, and <c30> is 30 characters and their checksum.
VENDOR_TEMPLATES = """
ghp_<c30> gho_<c30> ghs_<c30> ghr_<c70> npm_<c30> github_pat_<a22>_<a59> glpat-<u20> gldt-<u20> glrt-<u20>
glptt-<h40> gloas-<h64> glagent-<u50> pypi-AgEIcHlwaS5vcmc<u150> rubygems_<h48> cio<a32> oy2<l43> CLOJARS_<h60>
dckr_pat_<u27> AKCp<a69> cmVmdGtu<a56> AKIA<316> ASIA<316> ABSK<b96> AIzaSy<u33> GOCSPX-<u28> ya29.a0<u160>
AccountName=shop;AccountKey=<b64> SharedAccessKey=<b32> LTAI<a20> dop_v1_<h64> HRKU-AA<u58> nfp_<a36> fm2_<b300>
hvs.CAES<u90> <a14>.atlasv1.<a67> pul-<h40> dp.st.prd.<a43> tskey-auth-<a12>CNTRL-<a33> ops_eyJ<b450>
AGE-SECRET-KEY-1<U58> dapi<h32> pscale_pw_<u43> sbp_<h40> sb_secret_<u22>_<u8> sk-proj-<u74>T3BlbkFJ<u74>
sk-<a20>T3BlbkFJ<a20> sk-ant-api03-<u93>AA sk-or-v1-<h64> hf_<L34> gsk_<a52> xai-<a80> pplx-<a48> r8_<a37>
nvapi-<u64> lsv2_pt_<h32>_<h10> pcsk_<a6>_<a63> xoxb-<d12>-<d13>-<a24> xoxp-<d12>-<d12>-<d13>-<h32>
xapp-1-A<U10>-<d13>-<h64> https://hooks.slack.com/services/T<U10>/B<U10>/<a24>
https://discord.com/api/webhooks/1<d18>/<u68> 7<d9>:AA<u33> SK<h32> SG.<u22>.<u43> xkeysib-<h64>-<a16>
re_<a8>_<a24> sk_live_<a99> rk_live_<a24> sk_test_<a24> whsec_<a32> sq0csp-<u43> shpat_<h32> ATATT3xFfGF0<u171>=<H8>
lin_api_<a40> ntn_<d11><a35> figd_<u40> pat<a14>.<h64> PMAK-<h24>-<h34> glsa_<a32>_<h8> glc_eyJ<b90> NRAK-<U27>
sntryu_<h64> sntrys_eyJ<b120>_<a43> dt0c01.<324>.<364> squ_<h40> CCIPAT_<a22>_<h40> bkua_<h40> sk.eyJ<u60>.<u22>
""".split()


def fill(template: str, dice: random.Random) -> str:
    def draw(field: re.Match[str]) -> str:
        kind, count = field[1], int(field[2])
        if kind == "b":
            return base64.b64encode(dice.randbytes(count)).decode()
        drawn = "".join(dice.choices(ALPHABETS["a" if kind == "c" else kind], k=count))
        if kind == "c":
            crc = zlib.crc32(drawn.encode())
            drawn += "".join(BASE62[crc // 62**place % 62] for place in reversed(range(6)))
        return drawn

    return re.sub(r"<(\w)(\d+)>", draw, template)


def web_token(dice: random.Random) -> str:
    claims = [{"alg": "HS256", "typ": "JWT"}, {"sub": fill("<h12>", dice), "exp": dice.randrange(2**31, 2**32)}]
    parts = [*(json.dumps(claim, separators=(",", ":")).encode() for claim in claims), dice.randbytes(32)]
    return ".".join(base64.urlsafe_b64encode(part).decode().rstrip("=") for part in parts)


def private_key(dice: random.Random) -> list[str]:
    """The lines of an Ed25519 key in PKCS #8, or of a P-256 key in SEC 1."""
    label, start, end = dice.choice(
        [("", "302e020100300506032b657004220420", ""), ("EC ", "30310201010420", "a00a06082a8648ce3d030107")]
    )
    body = base64.b64encode(bytes.fromhex(start) + dice.randbytes(32) + bytes.fromhex(end)).decode()
    return [f"-----BEGIN {label}PRIVATE KEY-----", *textwrap.wrap(body, 64), f"-----END {label}PRIVATE KEY-----"]


def statements(dice: random.Random, rounds: int) -> list[tuple[str, str]]:
    """Pairs of a group and a piece of code that holds one credential."""
    drawn = []
    for _ in range(rounds):
        for token in [*(fill(template, dice) for template in VENDOR_TEMPLATES), web_token(dice)]:
            form = dice.choice(['value = "{}"', 'connect("{}")', 'api_key = "{}"', 'headers = ["Bearer {}"]'])
            drawn.append(("vendor formats", form.format(token)))
        drawn.append(("private keys", 'pem = "' + "\\n".join(private_key(dice)) + '\\n"'))
        drawn.append(("private keys", "pem = " + " +\n".join(f'"{line}\\n"' for line in private_key(dice))))
        drawn.append(("private keys", "pem = `" + "\n".join(private_key(dice)) + "`"))
        for scheme in ("postgres", "amqps", "https"):
            drawn.append(("URL passwords", fill(f'url = "{scheme}://shop:<a16>@db.shop.io/orders"', dice)))
        for name in ("password", "client_secret", "apiKey", "AUTH_TOKEN"):
            drawn += [("generic", fill(f'{name} = "{value}"', dice)) for value in ("<a32>", "<p16>", "<b30>", "<l24>")]
    return drawn
