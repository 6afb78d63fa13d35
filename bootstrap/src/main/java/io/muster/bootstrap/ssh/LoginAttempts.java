package io.muster.bootstrap.ssh;

import io.muster.bootstrap.process.LaunchException;
import io.muster.bootstrap.process.Signals;
import java.time.Duration;
import java.util.concurrent.ThreadLocalRandom;
import java.util.regex.Pattern;

/**
 * Logs in to a host, and tries again while its {@code sshd} is too busy. By default, {@code sshd}
 * drops connections at random once ten are logging in ({@code MaxStartups}), and a jump host gets
 * the logins of all hosts at once.
 */
final class LoginAttempts {
  static final int ATTEMPTS = 10;
  static final Duration FIRST_PAUSE = Duration.ofMillis(200);

  /** The pauses double five times, so all of them together take up to 32 s. */
  private static final int DOUBLINGS = 5;

  /** What ssh says when a server hangs up before it has greeted. */
  private static final Pattern DROPPED =
      Pattern.compile("_exchange_identification|Connection (closed|reset) by");

  /**
   * Messages of a failure that another attempt would not cure. At a jump host, such a failure is
   * followed by a hang-up too. Repeating a refused key can lock an account.
   */
  private static final Pattern LASTING =
      Pattern.compile(
          "Permission denied|authentication failures|verification failed|open failed"
              + "|Could not resolve|connect to host");

  private LoginAttempts() {}

  /** Throws {@link LaunchException} with the last attempt's reason. */
  static RemoteShell open(Login login, Duration firstPause) throws InterruptedException {
    for (int attempt = 1; ; attempt++) {
      RemoteShell shell =
          RemoteShell.open(login.host().name(), login.name(), Signals.ignoring(login.command()));
      try {
        shell.awaitLogin();
        return shell;
      } catch (InterruptedException e) {
        shell.close();
        throw e;
      } catch (LaunchException e) {
        shell.close();
        String reason = String.valueOf(e.getMessage());
        if (!DROPPED.matcher(reason).find() || LASTING.matcher(reason).find()) {
          throw e;
        } else if (attempt == ATTEMPTS) {
          throw LaunchException.failed(
              "%s (%s attempts were dropped, as they are by an sshd that has reached its MaxStartups)"
                  .formatted(reason, ATTEMPTS));
        }
      }
      // A random share of the pause keeps the dropped logins from all coming back together.
      long pauseMillis = firstPause.toMillis() << Math.min(attempt - 1, DOUBLINGS);
      Thread.sleep(ThreadLocalRandom.current().nextLong(pauseMillis / 2, pauseMillis + 1));
    }
  }
}
