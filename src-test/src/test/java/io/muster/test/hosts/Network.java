package io.muster.test.hosts;

import static org.assertj.core.api.Assertions.assertThat;

import io.muster.test.launch.Commands;
import io.muster.test.launch.Launch;
import java.io.IOException;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.Collectors;

/**
 * Hosts on one switch, each a set of unnamed namespaces with a name, a process table, a {@code
 * /dev/shm}, a home and an {@code sshd} of its own. As on real machines, each resolves its own name
 * to 127.0.1.1 and has a container bridge with the same address as all the others. The login shell
 * on h1 is fish. Nothing joins them to the machine's network, and all of it ends with their first
 * processes. Needs root.
 */
final class Network implements AutoCloseable {
  /** Holds the switch, and is where the launcher runs. */
  static final String HEAD = "head";

  /** Has an sshd, but no Java. */
  static final String BARE = "bare";

  /** Has an address, at which nothing answers. */
  static final String DOWN = "down";

  static final List<String> WORKERS = List.of("h1", "h2", "h3");

  private static final List<String> NAMES = List.of(HEAD, "h1", "h2", "h3", BARE, DOWN);

  private final Path folder;
  private final List<Process> keepers = new ArrayList<>();
  private final Map<String, Long> firstProcesses = new LinkedHashMap<>();

  private Network(Path folder) {
    this.folder = folder;
  }

  static Network create(Path folder) throws IOException {
    Network network = new Network(folder);
    try {
      network.writeSshFiles();
      for (String name : NAMES.subList(0, NAMES.indexOf(DOWN))) {
        network.boot(name);
      }
      return network;
    } catch (IOException | RuntimeException | Error e) {
      network.close();
      throw e;
    }
  }

  static String address(String host) {
    return "10.77.0." + (NAMES.indexOf(host) + 1);
  }

  private void writeSshFiles() throws IOException {
    for (String key : List.of("host_key", "user_key")) {
      Commands.run("ssh-keygen", "-q", "-t", "ed25519", "-N", "", "-f", folder + "/" + key);
    }
    Files.writeString(
        folder.resolve("known_hosts"), "* " + Files.readString(folder.resolve("host_key.pub")));
    Files.writeString(
        folder.resolve("ssh_config"),
        """
        IdentityFile %1$s/user_key
        IdentitiesOnly yes
        IdentityAgent none
        UserKnownHostsFile %1$s/known_hosts
        GlobalKnownHostsFile none
        UpdateHostKeys no
        KexAlgorithms curve25519-sha256
        """
            .formatted(folder));
  }

  private void boot(String name) throws IOException {
    Path home = Files.createDirectories(home(name));
    Files.writeString(
        home.resolve("hosts"),
        NAMES.stream()
            .map(other -> (other.equals(name) ? "127.0.1.1" : address(other)) + " " + other + "\n")
            .collect(Collectors.joining("", "127.0.0.1 localhost\n", "")));
    Files.writeString(
        home.resolve("sshd_config"),
        """
        HostKey %1$s/host_key
        AuthorizedKeysFile %1$s/user_key.pub
        AuthenticationMethods publickey
        PermitRootLogin prohibit-password
        PermitUserRC no
        AcceptEnv JAVA_TOOL_OPTIONS
        StrictModes no
        PidFile none
        SetEnv "HOME=%2$s"
        """
            .formatted(folder, home));
    String script =
        """
        hostname "$1"
        mount --bind "$2/hosts" /etc/hosts
        mount -t tmpfs none /dev/shm
        mount -t tmpfs -o mode=755 none /run
        mkdir /run/sshd
        sed '/^root:/s#[^:]*$#/usr/bin/fish#' /etc/passwd >/run/passwd
        [ "$1" != h1 ] || mount --bind /run/passwd /etc/passwd
        [ "$1" != bare ] || for jdks in /usr/lib/jvm "$3"; do
          [ ! -d "$jdks" ] || mount -t tmpfs none "$jdks"
        done
        ip link set lo up
        ip link add docker0 type bridge
        ip address add 172.17.0.1/16 dev docker0
        ip link set docker0 up
        exec /usr/sbin/sshd -D -e -f "$2/sshd_config"
        """;
    List<String> command = new ArrayList<>();
    command.addAll(
        List.of("unshare --net --uts --mount --pid --mount-proc --kill-child".split(" ")));
    command.addAll(List.of("sh", "-ec", script, "sh", name, home.toString()));
    command.add(System.getProperty("java.home"));
    Path log = home.resolve("sshd.log");
    Process keeper =
        new ProcessBuilder(command).redirectErrorStream(true).redirectOutput(log.toFile()).start();
    keepers.add(keeper);
    Commands.eventually(() -> !keeper.isAlive() || log.toFile().length() > 0);
    assertThat(log).content().startsWith("Server listening");
    firstProcesses.put(name, keeper.children().findFirst().orElseThrow().pid());
    plugIn(name);
  }

  private void plugIn(String name) {
    if (name.equals(HEAD)) {
      shell(HEAD, "ip link add eth0 type bridge");
    } else {
      // Only the network namespace is entered, so that the process id is understood.
      Commands.run(
          "nsenter",
          "--net",
          "--target=" + firstProcesses.get(HEAD),
          "sh",
          "-ec",
          "ip link add to-%1$s type veth peer name eth0 netns %2$d; ip link set to-%1$s master eth0 up"
              .formatted(name, firstProcesses.get(name)));
    }
    shell(name, "ip address add " + address(name) + "/24 dev eth0; ip link set eth0 up");
  }

  /** Has a space in it, which the launcher must bear. */
  Path home(String host) {
    return folder.resolve("home of " + host);
  }

  /** Returns what runs a command on a host. */
  List<String> on(String host) {
    return List.of(
        "nsenter",
        "--target=" + firstProcesses.get(host),
        "--net",
        "--uts",
        "--mount",
        "--pid",
        "--wdns=" + folder);
  }

  String shell(String host, String script) {
    List<String> command = new ArrayList<>(on(host));
    command.addAll(List.of("sh", "-ec", script));
    return Commands.run(command);
  }

  /** Starts a {@code muster} command on the head, with this network's ssh. */
  Launch launch(Launch.Builder command) {
    return command.under(on(HEAD)).env("MUSTER_SSH", "ssh -F '" + folder + "/ssh_config'").start();
  }

  /** Cuts a host off from some others, in both directions, with an nftables verdict. */
  void cut(String host, List<String> from, String verdict) {
    String others = from.stream().map(Network::address).collect(Collectors.joining(", "));
    // A rejection's own reset has to get out, so only what arrives is filtered, at both ends.
    filter(host, others, verdict);
    from.forEach(other -> filter(other, address(host), verdict));
  }

  private void filter(String host, String sources, String verdict) {
    shell(
        host,
        """
        nft add table inet cut
        nft add chain inet cut arrivals '{ type filter hook input priority 0; }'
        nft add rule inet cut arrivals 'tcp flags & rst == rst accept'
        nft add rule inet cut arrivals 'ip saddr { %s } meta l4proto tcp %s'
        """
            .formatted(sources, verdict));
  }

  /** Returns all the packets that cross the switch during an action, a character for each byte. */
  String capture(Runnable action) throws IOException {
    shell(
        HEAD,
        """
        rm -f capture capture.log
        tcpdump -Z root -i eth0 -B 131072 -U -w capture >capture.log 2>&1 &
        echo $! >capture.pid
        until grep -qs listening capture.log; do sleep 0.1; done
        """);
    try {
      action.run();
    } finally {
      // The kernel hands packets over in blocks, so a last one shows that all have been written.
      shell(
          HEAD,
          """
          bash -c 'echo end-of-capture >/dev/udp/%s/9'
          until grep -qa end-of-capture capture; do sleep 0.1; done
          kill $(cat capture.pid)
          until grep -q dropped capture.log; do sleep 0.1; done
          """
              .formatted(address(WORKERS.get(0))));
    }
    assertThat(folder.resolve("capture.log")).content().contains("\n0 packets dropped by kernel");
    return Files.readString(folder.resolve("capture"), StandardCharsets.ISO_8859_1);
  }

  /** Counts the open TCP connections between two hosts. */
  long connections(String host, String other) {
    return shell(host, "ss -Htn state established dst " + address(other)).lines().count();
  }

  void heal() {
    firstProcesses.keySet().forEach(host -> shell(host, "nft flush ruleset"));
  }

  void assertNoSharedMemoryLeft() {
    WORKERS.forEach(host -> assertThat(shell(host, "ls -A /dev/shm")).as(host).isEmpty());
  }

  @Override
  public void close() {
    keepers.forEach(Process::destroyForcibly);
    keepers.forEach(keeper -> keeper.onExit().join());
  }
}
