package io.muster.bootstrap.ssh;

import io.muster.bootstrap.control.Daemon;
import io.muster.bootstrap.process.ExitStatus;
import io.muster.bootstrap.process.Jdk;
import io.muster.bootstrap.process.LaunchException;
import io.muster.bootstrap.rendezvous.Addresses;
import java.io.IOException;
import java.io.InputStream;
import java.io.OutputStream;
import java.net.InetAddress;
import java.net.UnknownHostException;
import java.nio.charset.Charset;
import java.nio.file.Files;
import java.time.Duration;
import java.util.List;
import java.util.Optional;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicReference;
import org.jspecify.annotations.Nullable;

/**
 * Another host, found fit for the job and holding its jars. That takes one {@code ssh} if it has
 * them all, and a second if not.
 *
 * @param classPath the jars' paths on that host
 * @param launcherAddress where that host reaches this one
 */
public record RemoteHost(Jdk jdk, List<String> classPath, InetAddress launcherAddress) {
  private static final int OLDEST_JAVA = 17;
  private static final int MAX_REPLY_BYTES = 1 << 20;
  private static final Duration SURVEY_LIMIT = Duration.ofSeconds(30);
  private static final Duration SHIPPING_LIMIT = Duration.ofMinutes(30);

  /** Marks the script's own lines, since a login may print others. */
  private static final String MARK = "muster-";

  private static final String ENTER_CACHE =
      "umask 077; d=${MUSTER_CACHE:-${XDG_CACHE_HOME:-$HOME/.cache}/muster}/shipped;"
          + " mkdir -p \"$d\" && cd \"$d\" || exit 1;";

  /**
   * Makes a host ready, or throws {@link LaunchException} with its name.
   *
   * @param java the user's choice of command there; by default the launcher's own path, then the
   *     host's {@code JAVA_HOME}, then its {@code PATH}
   */
  public static RemoteHost prepare(Ssh ssh, @Nullable String java, List<Parcel> parcels)
      throws IOException, InterruptedException {
    String name = ssh.host().name();
    List<String> facts = call(ssh, survey(java, parcels), List.of(), SURVEY_LIMIT);
    String command =
        fact(facts, "java")
            .orElseThrow(
                () ->
                    LaunchException.failed(
                        "%s has no Java%s; install JDK %d or later there, or give its path with --remote-java"
                            .formatted(name, java == null ? "" : " at " + java, OLDEST_JAVA)));
    int release = number(facts, "release", 0);
    if (release < OLDEST_JAVA) {
      throw LaunchException.failed(
          "%s on %s is not a working Java %d or later; give the path of one with --remote-java"
              .formatted(command, name, OLDEST_JAVA));
    }
    List<Parcel> lacking =
        parcels.stream().filter(p -> facts.contains(MARK + "lacks " + p.name())).toList();
    if (!lacking.isEmpty()) {
      call(ssh, unpack(lacking), lacking, SHIPPING_LIMIT);
    }
    String folder = fact(facts, "folder").orElse(".");
    return new RemoteHost(
        new Jdk(
            command,
            release,
            number(facts, "cores", 1),
            fact(facts, "pages").orElse("").contains(Jdk.ON_REQUEST)),
        parcels.stream().map(parcel -> folder + "/" + parcel.name()).toList(),
        launcherAddress(name, fact(facts, "connection").orElse("")));
  }

  private static String survey(@Nullable String java, List<Parcel> parcels) {
    String candidates =
        java != null
            ? Ssh.quote(java)
            : Ssh.quote(Jdk.local().java()) + " \"${JAVA_HOME:-/usr}/bin/java\" java";
    return String.join(
        " ",
        "echo; for j in " + candidates + "; do",
        "if j=$(command -v \"$j\") && [ -x \"$j\" ]; then echo \"muster-java $j\";",
        "\"$j\" -XX:-UsePerfData -version 2>&1",
        "| sed -n 's/.* version \"\\([0-9]*\\).*/muster-release \\1/p'; break; fi; done;",
        "echo \"muster-cores $(getconf _NPROCESSORS_ONLN)\";",
        "echo \"muster-pages $(cat " + Jdk.HUGE_PAGES_FILE + " 2>/dev/null)\";",
        "echo \"muster-connection $SSH_CONNECTION\";",
        ENTER_CACHE,
        "echo \"muster-folder $PWD\";",
        "for f in " + Ssh.quoteAll(parcels.stream().map(Parcel::name).toList()) + "; do",
        "if [ -f $f ]; then touch $f; else echo \"muster-lacks $f\"; fi; done;",
        "find . -type f -mtime +90 -exec rm -f {} +; exit 0");
  }

  /** The jars arrive end to end. Each appears under its name whole or not at all. */
  private static String unpack(List<Parcel> parcels) {
    StringBuilder cuts = new StringBuilder();
    long offset = 0;
    for (Parcel parcel : parcels) {
      cuts.append(" take %d %d %s;".formatted(offset + 1, parcel.bytes(), parcel.name()));
      offset += parcel.bytes();
    }
    return String.join(
        " ",
        ENTER_CACHE,
        "t=$(mktemp ./draft.XXXXXX) || exit 1; trap 'rm -f $t $t.jar' EXIT;",
        "take() { tail -c +$1 $t 2>/dev/null | head -c $2 >$t.jar && mv $t.jar $3 || exit 1; };",
        "cat >$t && [ $(wc -c <$t) -eq " + offset + " ] || exit 1;" + cuts);
  }

  private static List<String> call(Ssh ssh, String script, List<Parcel> input, Duration limit)
      throws IOException, InterruptedException {
    String name = ssh.host().name();
    Process process;
    try {
      process = new ProcessBuilder(ssh.script(script)).redirectErrorStream(true).start();
    } catch (IOException e) {
      throw LaunchException.failed("cannot start ssh to reach " + name + ": " + e.getMessage());
    }
    try {
      Daemon.start("ship", () -> feed(process.getOutputStream(), input));
      AtomicReference<String> reply = new AtomicReference<>("");
      Thread reader = Daemon.start("reply", () -> reply.set(read(process.getInputStream())));
      if (!process.waitFor(limit.toMillis(), TimeUnit.MILLISECONDS)) {
        throw LaunchException.failed(
            "%s did not answer over ssh within %d s".formatted(name, limit.toSeconds()));
      }
      reader.join(SURVEY_LIMIT.toMillis());
      List<String> lines = String.valueOf(reply.get()).lines().toList();
      if (process.exitValue() != 0) {
        List<String> said =
            lines.stream().filter(line -> !line.isBlank() && !line.startsWith(MARK)).toList();
        throw LaunchException.failed(
            (process.exitValue() == ExitStatus.SSH_FAILED
                    ? "cannot reach %s over ssh, which must work without a prompt: %s"
                    : "cannot put the job's jars on %s: %s")
                .formatted(name, String.join("; ", said)));
      }
      return lines;
    } finally {
      process.destroyForcibly();
    }
  }

  private static void feed(OutputStream pipe, List<Parcel> parcels) {
    try (pipe) {
      for (Parcel parcel : parcels) {
        Files.copy(parcel.jar(), pipe);
      }
    } catch (IOException expected) {
      // The script counts the bytes, and fails.
    }
  }

  private static String read(InputStream pipe) {
    try {
      return new String(pipe.readNBytes(MAX_REPLY_BYTES), Charset.defaultCharset());
    } catch (IOException e) {
      return String.valueOf(e.getMessage());
    }
  }

  private static Optional<String> fact(List<String> facts, String name) {
    String prefix = MARK + name + " ";
    return facts.stream()
        .filter(line -> line.startsWith(prefix))
        .map(line -> line.substring(prefix.length()))
        .findFirst();
  }

  private static int number(List<String> facts, String name, int fallback) {
    return fact(facts, name)
        .filter(text -> text.matches("[0-9]{1,6}"))
        .map(Integer::valueOf)
        .orElse(fallback);
  }

  /**
   * Takes the address that ssh came from. Behind a jump host that is not this host's, and the route
   * to the other end decides.
   */
  @SuppressWarnings("AddressSelection") // As ssh did, take the first.
  private static InetAddress launcherAddress(String name, String connection) {
    List<String> fields = List.of(connection.split(" ", -1));
    try {
      boolean known = fields.size() == 4;
      if (known && Addresses.isOwn(Addresses.parse(fields.get(0)))) {
        return Addresses.parse(fields.get(0));
      }
      InetAddress host = known ? Addresses.parse(fields.get(2)) : InetAddress.getByName(name);
      return Addresses.toward(host).orElseThrow(UnknownHostException::new);
    } catch (UnknownHostException e) {
      throw LaunchException.failed(
          "this host has no route to %s but through ssh; start the job from a host on its network"
              .formatted(name));
    }
  }
}
