package io.muster.actors.membership;

import static org.assertj.core.api.Assertions.assertThat;

import io.muster.runtime.settings.Setting;
import io.muster.runtime.settings.Settings;
import java.time.Duration;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.concurrent.atomic.AtomicLong;
import org.junit.jupiter.api.Test;

class HushTest {
  private static final int LENGTH_NANOS = 1000;

  private final AtomicLong now = new AtomicLong(Long.MAX_VALUE - LENGTH_NANOS / 2);
  private final Hush hush = new Hush(Duration.ofNanos(LENGTH_NANOS), now::get);

  @Test
  void aTaskIsHeldOnlyDuringASpell() {
    assertThat(isOn(hush)).isFalse();
    hush.begin();
    now.addAndGet(LENGTH_NANOS - 1);
    assertThat(isOn(hush)).isTrue();
    now.incrementAndGet();
    assertThat(isOn(hush)).isFalse();
  }

  @Test
  void aHeldTaskRunsOnceTheHushIsLifted() throws InterruptedException {
    Hush endless = new Hush(Duration.ofDays(1), now::get);
    AtomicBoolean ran = new AtomicBoolean();
    endless.begin();
    Thread thread = new Thread(endless.hold(() -> ran.set(true)));
    thread.start();
    while (thread.isAlive() && thread.getState() != Thread.State.TIMED_WAITING) {
      Thread.yield();
    }
    assertThat(ran).isFalse();

    endless.lift();

    thread.join();
    assertThat(ran).isTrue();
  }

  @Test
  void endlessDeathsLeavePekkoHalfOfTheTime() {
    int held = 0;
    for (int step = 0; step < 10 * LENGTH_NANOS; step++, now.incrementAndGet()) {
      hush.begin();
      held += isOn(hush) ? 1 : 0;
    }
    assertThat(held).isEqualTo(5 * LENGTH_NANOS);
  }

  @Test
  void aSpellIsShortBesideTheSilenceTimeoutAndSparesThePekkoLink() {
    assertThat(Hush.lengthFor(Settings.defaults())).hasMillis(250);
    assertThat(Hush.lengthFor(with(Setting.SILENCE_TIMEOUT, "1s"))).hasMillis(50);
    assertThat(Hush.lengthFor(with(Setting.LINK, "pekko"))).isZero();
  }

  private static Settings with(Setting setting, String value) {
    return Settings.defaults().with(setting.key(), value);
  }

  private static boolean isOn(Hush hush) {
    Runnable task = Thread::yield;
    return !hush.hold(task).equals(task);
  }
}
