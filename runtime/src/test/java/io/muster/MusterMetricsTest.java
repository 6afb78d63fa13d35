package io.muster;

import static org.assertj.core.api.Assertions.assertThat;

import io.micrometer.core.instrument.MeterRegistry;
import io.micrometer.core.instrument.Tags;
import io.micrometer.core.instrument.simple.SimpleMeterRegistry;
import io.muster.runtime.status.CounterValues;
import java.lang.reflect.Proxy;
import java.util.List;
import java.util.Map;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicReference;
import java.util.function.Supplier;
import java.util.stream.Collectors;
import org.junit.jupiter.api.Test;

class MusterMetricsTest {
  private final MeterRegistry registry = new SimpleMeterRegistry();
  private final AtomicReference<Counters> counters = new AtomicReference<>(from(0));

  // Fields, because the meters hold their jobs weakly.
  private final Job job = jobWith(counters::get);
  private final Job other = jobWith(() -> from(100));

  @Test
  void everyCounterHasAMeterThatFollowsIt() {
    new MusterMetrics(job).bindTo(registry);
    counters.set(from(10));

    Map<String, Double> values =
        registry.getMeters().stream()
            .collect(
                Collectors.toMap(
                    meter -> meter.getId().getType() + " " + meter.getId().getName(),
                    meter -> meter.measure().iterator().next().getValue()));

    assertThat(values)
        // The timer stands for two counters, and two gauges are the members'.
        .hasSize(Counters.class.getMethods().length + 1)
        .containsEntry("TIMER muster.calls", 20.0)
        .containsEntry("COUNTER muster.calls.failed", 21.0)
        .containsEntry("GAUGE muster.calls.active", 23.0)
        .containsEntry("GAUGE muster.members", 2.0)
        .containsEntry("GAUGE muster.members.unreachable", 1.0)
        .containsEntry("COUNTER muster.messages.sent", 10.0)
        .containsEntry("COUNTER muster.messages.received", 11.0)
        .containsEntry("COUNTER muster.payload.sent", 12.0)
        .containsEntry("COUNTER muster.payload.received", 13.0)
        .containsEntry("GAUGE muster.sends.queued", 14.0)
        .containsEntry("GAUGE muster.receives.pending", 15.0)
        .containsEntry("GAUGE muster.messages.unreceived", 16.0)
        .containsEntry("GAUGE muster.tasks.pending", 17.0)
        .containsEntry("COUNTER muster.deaths", 18.0)
        .containsEntry("COUNTER muster.recoveries", 19.0);
    assertThat(registry.get("muster.calls").functionTimer().totalTime(TimeUnit.NANOSECONDS))
        .isEqualTo(22);
  }

  @Test
  void tagsTellTwoJobsInOneRegistryApart() {
    new MusterMetrics(job, Tags.of("job", "search")).bindTo(registry);
    new MusterMetrics(other, Tags.of("job", "index")).bindTo(registry);

    assertThat(registry.get("muster.tasks.pending").tag("job", "search").gauge().value())
        .isEqualTo(7);
    assertThat(registry.get("muster.deaths").tag("job", "index").functionCounter().count())
        .isEqualTo(108);
  }

  private static Counters from(long n) {
    return new CounterValues(
        n, n + 1, n + 2, n + 3, n + 4, n + 5, n + 6, n + 7, n + 8, n + 9, n + 10, n + 11, n + 12,
        n + 13);
  }

  private static Job jobWith(Supplier<Counters> counters) {
    return (Job)
        Proxy.newProxyInstance(
            Job.class.getClassLoader(),
            new Class<?>[] {Job.class},
            (proxy, method, arguments) ->
                method.getName().equals("counters")
                    ? counters.get()
                    : List.of(
                        new Job.Member("a:1", List.of(0), true, true),
                        new Job.Member("b:1", List.of(1), false, false)));
  }
}
