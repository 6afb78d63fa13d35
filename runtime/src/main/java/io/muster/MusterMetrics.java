package io.muster;

import io.micrometer.core.instrument.FunctionCounter;
import io.micrometer.core.instrument.FunctionTimer;
import io.micrometer.core.instrument.Gauge;
import io.micrometer.core.instrument.MeterRegistry;
import io.micrometer.core.instrument.Tag;
import io.micrometer.core.instrument.Tags;
import io.micrometer.core.instrument.binder.BaseUnits;
import io.micrometer.core.instrument.binder.MeterBinder;
import java.util.Objects;
import java.util.concurrent.TimeUnit;
import java.util.function.ToLongFunction;
import org.jspecify.annotations.Nullable;

/**
 * Publishes a job's {@link Counters} to Micrometer, as meters whose names start with {@code
 * muster.}. Muster does not bring Micrometer along: to use this class, depend on {@code
 * io.micrometer:micrometer-core} yourself. Thread-safe.
 *
 * <p>The meters read {@link Job#counters} whenever the registry asks. They hold the job weakly, so
 * a registry does not keep a closed job in memory.
 */
public final class MusterMetrics implements MeterBinder {
  private final Job job;
  private final Tags tags;

  /**
   * Local: prepares the meters of a job in this JVM, with no tags.
   *
   * @throws NullPointerException if {@code job} is null
   */
  public MusterMetrics(Job job) {
    this(job, Tags.empty());
  }

  /**
   * Local: prepares the meters of a job in this JVM, each with the given tags. Two jobs in one
   * registry need different ones.
   *
   * @throws NullPointerException if an argument is null
   */
  public MusterMetrics(Job job, Iterable<Tag> tags) {
    this.job = Objects.requireNonNull(job, "job");
    this.tags = Tags.of(Objects.requireNonNull(tags, "tags"));
  }

  /**
   * Local: registers a counter for each total, a gauge for each queue and for the members, and a
   * timer for calls.
   */
  @Override
  public void bindTo(MeterRegistry registry) {
    total(registry, "messages.sent", null, "Messages sent", Counters::messagesSent);
    total(registry, "messages.received", null, "Messages received", Counters::messagesReceived);
    total(registry, "payload.sent", BaseUnits.BYTES, "Payload sent", Counters::bytesSent);
    total(
        registry, "payload.received", BaseUnits.BYTES, "Payload received", Counters::bytesReceived);
    total(registry, "deaths", null, "Dead JVMs and crashed ranks", Counters::deaths);
    total(registry, "recoveries", null, "Shrinks, spawns and repairs", Counters::recoveries);
    queue(registry, "sends.queued", "Messages waiting for a link", Counters::queuedSends);
    queue(registry, "receives.pending", "Receives waiting", Counters::pendingReceives);
    queue(registry, "messages.unreceived", "Messages not received", Counters::unreceivedMessages);
    queue(registry, "tasks.pending", "Tasks and callbacks not finished", Counters::pendingTasks);
    queue(registry, "calls.active", "Runs and calls under way", Counters::activeCalls);
    total(
        registry, "calls.failed", null, "Calls that failed or were stopped", Counters::failedCalls);
    FunctionTimer.builder(
            "muster.calls",
            job,
            j -> j.counters().calls(),
            j -> (double) j.counters().callNanos(),
            TimeUnit.NANOSECONDS)
        .description("Calls that this JVM made")
        .tags(tags)
        .register(registry);
    Gauge.builder("muster.members", job, j -> j.members().size())
        .description("Live JVMs")
        .tags(tags)
        .register(registry);
    Gauge.builder(
            "muster.members.unreachable",
            job,
            j -> (double) j.members().stream().filter(m -> !m.isReachable()).count())
        .description("Live JVMs that are silent")
        .tags(tags)
        .register(registry);
  }

  private void total(
      MeterRegistry registry,
      String name,
      @Nullable String unit,
      String description,
      ToLongFunction<Counters> read) {
    FunctionCounter.builder("muster." + name, job, j -> (double) read.applyAsLong(j.counters()))
        .baseUnit(unit)
        .description(description)
        .tags(tags)
        .register(registry);
  }

  private void queue(
      MeterRegistry registry, String name, String description, ToLongFunction<Counters> read) {
    Gauge.builder("muster." + name, job, j -> (double) read.applyAsLong(j.counters()))
        .description(description)
        .tags(tags)
        .register(registry);
  }
}
