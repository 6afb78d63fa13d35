package io.muster.bootstrap.ssh;

import io.muster.bootstrap.hosts.Host;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;

/**
 * The way to one host. Whatever the user's login shell there is, it only starts {@code sh}.
 *
 * @param program the {@code ssh} command and the user's options, which win over the ones added here
 * @param silence the job's silence timeout; ssh must wait longer than that before it gives a host
 *     up
 */
public record Ssh(List<String> program, Host host, Duration silence) implements Login {
  private static final int CONNECT_SECONDS = 10;

  @Override
  public String name() {
    return "ssh";
  }

  @Override
  public boolean encrypts() {
    return true;
  }

  @Override
  public List<String> command() {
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
    command.addAll(List.of("--", host.name(), "sh"));
    return command;
  }
}
