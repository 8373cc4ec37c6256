// System packages. On Debian and Ubuntu the missing ones are installed; elsewhere they are named.
import { ask, fail, run, WINDOWS } from "./shell.js";

/** @typedef {{ what: string, debian: string[], found: () => boolean }} Need */

const LINUX = process.platform === "linux";
export const PYTHON = WINDOWS ? "python" : "python3";

/** @param {string} program */
const onPath = (program) => ask(WINDOWS ? "where" : "which", program) !== undefined;

/** Debian keeps the server's programs off the path. */
const hasDebianPostgres = () => Boolean(ask("find", "/usr/lib/postgresql", "-name", "initdb"));

/** @type {Record<"cli" | "desktop" | "python" | "databases" | "cluster" | "windowTests", Need[]>} */
const NEEDS = {
  cli: [
    {
      what: "a C compiler and make",
      debian: ["build-essential"],
      found: () => WINDOWS || ["cc", "make"].every(onPath),
    },
    {
      what: "OpenSSL, Cyrus SASL and zlib with their headers, for Kafka",
      debian: ["pkg-config", "libssl-dev", "libsasl2-dev", "zlib1g-dev"],
      found: () => !LINUX || ask("pkg-config", "--exists", "openssl", "libsasl2", "zlib") !== undefined,
    },
    { what: "Perl, to build OpenSSL (Windows: Strawberry Perl)", debian: [], found: () => LINUX || onPath("perl") },
    { what: "CMake, to build Kafka's client", debian: [], found: () => !WINDOWS || onPath("cmake") },
  ],
  desktop: [
    {
      what: "WebKitGTK 4.1 with its headers (Fedora: webkit2gtk4.1-devel; Arch: webkit2gtk-4.1)",
      debian: ["pkg-config", "libwebkit2gtk-4.1-dev"],
      found: () => !LINUX || ask("pkg-config", "--exists", "webkit2gtk-4.1") !== undefined,
    },
    {
      what: "a Chinese font (Noto Sans CJK)",
      debian: ["fontconfig", "fonts-noto-cjk"],
      found: () => !LINUX || Boolean(ask("fc-list", ":lang=zh")),
    },
  ],
  python: [
    {
      what: "Python 3 with venv",
      debian: ["python3", "python3-venv"],
      found: () => ask(PYTHON, "-c", "import ensurepip") !== undefined,
    },
  ],
  databases: [
    { what: "the PostgreSQL server", debian: ["postgresql"], found: () => onPath("initdb") || hasDebianPostgres() },
    {
      what: "PostGIS",
      debian: ["postgresql-postgis"],
      found: () => onPath("shp2pgsql") || Boolean(ask("find", "/usr/share/postgresql", "-name", "postgis.control")),
    },
    { what: "GDAL's programs", debian: ["gdal-bin"], found: () => onPath("ogr2ogr") },
    { what: "the MariaDB server", debian: ["mariadb-server"], found: () => onPath("mariadb-install-db") },
    {
      what: "PostgreSQL's ODBC driver",
      debian: ["odbc-postgresql"],
      found: () => Boolean(ask("odbcinst", "-q", "-d", "-n", "PostgreSQL Unicode")),
    },
    {
      what: "the Prometheus Pushgateway",
      debian: ["prometheus-pushgateway"],
      found: () => onPath("prometheus-pushgateway"),
    },
    {
      what: "GNOME Keyring, D-Bus and secret-tool",
      debian: ["gnome-keyring", "dbus", "libsecret-tools"],
      found: () => ["gnome-keyring-daemon", "dbus-daemon", "secret-tool"].every(onPath),
    },
    { what: "OpenSSL", debian: ["openssl"], found: () => onPath("openssl") },
    { what: "lzop", debian: ["lzop"], found: () => onPath("lzop") },
  ],
  cluster: [
    {
      what: "JDK 17",
      debian: ["openjdk-17-jdk-headless"],
      found: () => Boolean(ask("find", "/usr/lib/jvm", "-path", "*17*/bin/javac") || process.env.JAVA_HOME),
    },
    {
      what: "Cyrus SASL's GSSAPI module",
      debian: ["libsasl2-modules-gssapi-mit"],
      found: () => Boolean(ask("find", "/usr/lib", "/usr/lib64", "-path", "*/sasl2/libgssapiv2*")),
    },
    { what: "Maven", debian: ["maven"], found: () => onPath("mvn") },
    {
      what: "MIT Kerberos with its KDC",
      debian: ["krb5-kdc", "krb5-admin-server", "krb5-user"],
      found: () => onPath("kinit") && ["krb5kdc", "kadmin.local"].every((name) => onPath(`/usr/sbin/${name}`)),
    },
  ],
  windowTests: [
    { what: "WebKitWebDriver", debian: ["webkit2gtk-driver"], found: () => onPath("WebKitWebDriver") },
    { what: "Xvfb", debian: ["xvfb"], found: () => onPath("Xvfb") },
    { what: "Chromium", debian: ["chromium"], found: () => onPath("chromium") },
  ],
};

/** @param {(keyof typeof NEEDS)[]} purposes */
export function requireSystem(...purposes) {
  const missing = purposes.flatMap((purpose) => NEEDS[purpose]).filter((need) => !need.found());
  if (missing.length === 0) return;
  const list = missing.map((need) => `  - ${need.what}`).join("\n");
  if (!LINUX || !onPath("apt-get")) fail(`Install these, and run the command again:\n${list}`);

  const isRoot = process.getuid?.() === 0;
  const packages = missing.flatMap((need) => need.debian);
  if (!isRoot && !onPath("sudo")) fail(`As root, run: apt-get install ${packages.join(" ")}`);
  console.error(`Installing:\n${list}`);
  const apt = [...(isRoot ? [] : ["sudo"]), "env", "DEBIAN_FRONTEND=noninteractive", "apt-get", "-qq"];
  for (const args of [["update"], ["install", "-y", "--no-install-recommends", ...packages]]) {
    const [program = "", ...rest] = [...apt, ...args];
    run(program, rest);
  }
}
