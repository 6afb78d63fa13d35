package io.muster.bootstrap.ssh;

import io.muster.bootstrap.hosts.Host;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.Collectors;

/**
 * The way to one host. Whatever the user's login shell there is, it only starts {@code sh}.
 *
 * @param program the {@code ssh} command and the user's options, which win over the ones added here
 * @param silence how long the job bears a silent host; ssh must bear it longer
 */
public record Ssh(List<String> program, Host host, Duration silence) {
  private static final int CONNECT_SECONDS = 10;

  /** Returns the local command that runs a one-line script on the host. */
  public List<String> script(String script) {
    List<String> command = new ArrayList<>(program);
    command.addAll(List.of("-T", "-x"));
    for (String option :
        List.of(
            "BatchMode=yes",
            "LogLevel=ERROR",
            "ConnectTimeout=" + CONNECT_SECONDS,
            "ServerAliveInterval=" + Math.max(CONNECT_SECONDS, silence.toSeconds()),
            "ServerAliveCountMax=3")) {
      command.addAll(List.of("-o", option));
    }
    String user = host.user();
    if (user != null) {
      command.addAll(List.of("-l", user));
    }
    command.addAll(List.of("--", host.name(), "sh -c " + quote(script)));
    return command;
  }

  /**
   * Returns the local command that runs a program on the host, in this working folder if the host
   * has it. The shell outlives the program, because ssh tells a signal from a lost connection only
   * by way of a shell's status.
   */
  public List<String> run(List<String> command) {
    return script(
        "cd %s 2>/dev/null; exec 3>&2 2>/dev/null; (exec %s 2>&3 3>&-); exit $?"
            .formatted(quote(System.getProperty("user.dir")), quoteAll(command)));
  }

  static String quoteAll(List<String> words) {
    return words.stream().map(Ssh::quote).collect(Collectors.joining(" "));
  }

  /** Returns one shell word that stands for exactly this text. */
  static String quote(String text) {
    return text.matches("[A-Za-z0-9_+,./:@-]+")
        ? text
        : "'" + text.replace("'", "'\\''").replace("!", "'\\!'") + "'";
  }
}
