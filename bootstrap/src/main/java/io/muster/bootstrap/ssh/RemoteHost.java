package io.muster.bootstrap.ssh;

import io.muster.bootstrap.cache.CacheKey;
import io.muster.bootstrap.cache.ClassArchive;
import io.muster.bootstrap.process.Jdk;
import io.muster.bootstrap.process.JvmFlags;
import io.muster.bootstrap.process.LaunchException;
import io.muster.bootstrap.rendezvous.Addresses;
import io.muster.runtime.settings.Settings;
import java.net.InetAddress;
import java.net.UnknownHostException;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;

/**
 * Another host that is ready to start its agent. {@link #prepare} logs in once, finds a Java there,
 * and sends the jars that the host's cache lacks. {@link #startAgent} then gives the same
 * connection to the agent.
 */
public final class RemoteHost {
  private static final int OLDEST_JAVA = 17;
  private static final Duration PROBE_LIMIT = Duration.ofSeconds(30);
  private static final Duration SHIPPING_LIMIT = Duration.ofMinutes(30);

  private static final String MARK = RemoteShell.MARK;

  private static final String ENTER_CACHE =
      "umask 077; d=${MUSTER_CACHE:-${XDG_CACHE_HOME:-$HOME/.cache}/muster}/shipped;"
          + " mkdir -p \"$d\" && cd \"$d\" || exit 1;";

  private final RemoteShell shell;
  private final String java;
  private final int release;
  private final String folder;
  private final InetAddress launcherAddress;

  private RemoteHost(
      RemoteShell shell, String java, int release, String folder, InetAddress launcherAddress) {
    this.shell = shell;
    this.java = java;
    this.release = release;
    this.folder = folder;
    this.launcherAddress = launcherAddress;
  }

  /**
   * Makes a host ready, or throws {@link LaunchException} with its name.
   *
   * @param java the user's choice of command there; by default the launcher's own path, then the
   *     host's {@code JAVA_HOME}, then its {@code PATH}
   * @param musterJars those of {@code jars} that are Muster's own, and may cross in clear
   */
  public static RemoteHost prepare(
      Login login,
      @Nullable String java,
      List<ClassPathJar> musterJars,
      List<ClassPathJar> jars,
      Settings settings)
      throws InterruptedException {
    String name = login.host().name();
    RemoteShell shell = LoginAttempts.open(login, LoginAttempts.FIRST_PAUSE);
    try {
      if (!login.encrypts()) {
        RemoteHost inClear = prepare(name, shell, java, musterJars);
        shell =
            Tunnel.open(
                shell,
                Addresses.choose(settings, inClear.launcherAddress),
                arguments ->
                    inClear.jvmCommand(
                        musterJars, List.of(), TunnelMain.class.getName(), arguments));
      }
      return prepare(name, shell, java, jars);
    } catch (RuntimeException | InterruptedException e) {
      shell.close();
      throw e;
    }
  }

  private static RemoteHost prepare(
      String name, RemoteShell shell, @Nullable String java, List<ClassPathJar> jars)
      throws InterruptedException {
    List<String> facts = call(name, shell, query(java, jars), List.of(), PROBE_LIMIT);
    String command =
        fact(facts, "java")
            .orElseThrow(
                () ->
                    LaunchException.failed(
                        "%s has no Java%s; install JDK %s or later there, or give its path with --remote-java"
                            .formatted(name, java == null ? "" : " at " + java, OLDEST_JAVA)));
    int release = number(facts, "release", 0);
    if (release < OLDEST_JAVA) {
      throw LaunchException.failed(
          "%s on %s is not a working Java %s or later; give the path of one with --remote-java"
              .formatted(command, name, OLDEST_JAVA));
    }
    List<ClassPathJar> lacking =
        jars.stream().filter(p -> facts.contains(MARK + "lacks " + p.name())).toList();
    if (!lacking.isEmpty()) {
      call(name, shell, unpack(lacking), lacking, SHIPPING_LIMIT);
    }
    return new RemoteHost(
        shell,
        command,
        release,
        fact(facts, "folder").orElse("."),
        launcherAddress(name, fact(facts, "connection").orElse("")));
  }

  /** Returns where that host reaches this one. */
  public InetAddress launcherAddress() {
    return launcherAddress;
  }

  /** Returns these jars as a class path on that host. */
  public String classPath(List<ClassPathJar> jars) {
    return jars.stream().map(jar -> folder + "/" + jar.name()).collect(Collectors.joining(":"));
  }

  /**
   * Starts a JVM that is tuned for start-up, to which the connection belongs from then on.
   *
   * @param jars Muster's own, which lead the class path of every JVM that shares their archive
   */
  public Process startAgent(
      List<ClassPathJar> jars, List<String> flags, String mainClass, List<String> arguments)
      throws InterruptedException {
    return shell.handOver(jvmCommand(jars, flags, mainClass, arguments));
  }

  private String jvmCommand(
      List<ClassPathJar> jars, List<String> flags, String mainClass, List<String> arguments) {
    String classPath = classPath(jars);
    String archive =
        folder + "/../archives/agent-" + new CacheKey().text(java).text(classPath).name() + ".jsa";
    List<String> words = new ArrayList<>(JvmFlags.forAgent(release));
    words.addAll(flags);
    words.addAll(
        List.of("-D" + ClassArchive.LINK_PROPERTY + "=" + archive, "-cp", classPath, mainClass));
    words.addAll(arguments);
    // The shell adds the class archive only if it is safe, as the muster script does. Given a
    // missing archive, the JVM would drop the JDK's own archive too. It also refuses an archive
    // beside an AOT cache, which the host's variables, or a file that they name, may ask for. In
    // those cases the shell repeats a harmless flag, since the argument cannot be empty.
    return
"""
%1$s "$(a=%2$s; case $JAVA_TOOL_OPTIONS$JDK_JAVA_OPTIONS$_JAVA_OPTIONS in \
(*-XX:AOT*|*@*|*VMOptionsFile=*|*-XX:Flags=*) a=;; esac; \
[ -f "$a" ] && printf %%s "-XX:SharedArchiveFile=$a" || echo -XX:-UsePerfData)" %3$s\
"""
        .formatted(
            RemoteShell.quote(java), RemoteShell.quote(archive), RemoteShell.quoteAll(words));
  }

  /** Drops the connection. */
  public void close() {
    shell.close();
  }

  /**
   * Returns a script that finds Java, lists the jars that the host lacks, and deletes jars that
   * have gone unused for 90 days. It marks a jar as used by its access time, because a new
   * modification time would invalidate the class archive.
   */
  private static String query(@Nullable String java, List<ClassPathJar> jars) {
    String candidates =
        java != null
            ? RemoteShell.quote(java)
            : RemoteShell.quote(Jdk.local().java()) + " \"${JAVA_HOME:-/usr}/bin/java\" java";
    return String.join(
        " ",
        "for j in " + candidates + "; do",
        "if j=$(command -v \"$j\") && [ -x \"$j\" ]; then echo \"muster-java $j\";",
        "\"$j\" -XX:-UsePerfData -version 2>&1",
        "| sed -n 's/.* version \"\\([0-9]*\\).*/muster-release \\1/p'; break; fi; done;",
        "echo \"muster-connection $SSH_CONNECTION\";",
        ENTER_CACHE,
        "echo \"muster-folder $PWD\";",
        "for f in " + RemoteShell.quoteAll(jars.stream().map(ClassPathJar::name).toList()) + "; do",
        "if [ -f $f ]; then touch -a $f; else echo \"muster-lacks $f\"; fi; done;",
        "find . -type f -atime +90 -exec rm -f {} +; exit 0");
  }

  /**
   * Returns a script that reads the jars from its input, one after another, and stores them. Each
   * appears under its name whole or not at all.
   */
  private static String unpack(List<ClassPathJar> jars) {
    StringBuilder cuts = new StringBuilder();
    long offset = 0;
    for (ClassPathJar jar : jars) {
      cuts.append(" take %s %s %s;".formatted(offset + 1, jar.bytes(), jar.name()));
      offset += jar.bytes();
    }
    String store =
        String.join(
            " ",
            ENTER_CACHE,
            "t=$(mktemp ./draft.XXXXXX) || exit 1; trap 'rm -f $t $t.jar' EXIT;",
            "take() { tail -c +$1 $t 2>/dev/null | head -c $2 >$t.jar && mv $t.jar $3 || exit 1; };",
            "cat >$t && [ $(wc -c <$t) -eq " + offset + " ] || exit 1;" + cuts);
    // The shell must never see a byte of the jars, so they are read to their end come what may.
    return "head -c %s | { (%s); s=$?; cat >/dev/null; exit $s; }".formatted(offset, store);
  }

  private static List<String> call(
      String name, RemoteShell shell, String script, List<ClassPathJar> input, Duration limit)
      throws InterruptedException {
    RemoteShell.Reply reply =
        shell.run(script, input.stream().map(ClassPathJar::jar).toList(), limit);
    if (reply.status() != 0) {
      throw LaunchException.failed(
          "cannot put the job's jars on %s: %s"
              .formatted(
                  name,
                  reply.lines().stream()
                      .filter(line -> !line.isBlank() && !line.startsWith(MARK))
                      .collect(Collectors.joining("; "))));
    }
    return reply.lines();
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
   * Returns the address at which that host reaches this one. It is the address that ssh came from,
   * unless that belongs to a jump host. The routing table then decides.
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
