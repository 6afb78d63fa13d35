package io.muster.test.lifecycle;

import static org.assertj.core.api.Assertions.assertThat;

import com.esotericsoftware.kryo.Kryo;
import com.esotericsoftware.kryo.Serializer;
import com.esotericsoftware.kryo.io.Input;
import com.esotericsoftware.kryo.io.Output;
import io.muster.Communicator;
import io.muster.Job;
import io.muster.Slice;
import io.muster.bootstrap.Muster;
import java.net.URL;
import java.net.URLClassLoader;
import java.util.StringJoiner;
import org.junit.jupiter.api.Test;

/** What a user's choices on the builder do to a job. */
class BuilderTest {
  static final class Particle {
    double mass;
  }

  static final class JoinerSerializer extends Serializer<StringJoiner> {
    @Override
    public void write(Kryo kryo, Output output, StringJoiner joiner) {
      output.writeString(joiner.toString());
    }

    @Override
    public StringJoiner read(Kryo kryo, Input input, Class<? extends StringJoiner> type) {
      return new StringJoiner(",").add(input.readString());
    }
  }

  @Test
  void registeredClassesTravelByTheirFieldsOrByTheirSerializer() {
    Muster.Builder builder =
        Muster.builder()
            .ranks(2)
            .register(Particle.class)
            .register(StringJoiner.class, new JoinerSerializer());
    try (Job job = builder.start()) {
      assertThat(
              job.call(
                  rank -> {
                    Particle own = new Particle();
                    own.mass = rank.id() + 0.5;
                    StringJoiner name = new StringJoiner(",").add("rank").add("" + rank.id());
                    return rank.world().broadcastObject(own, 1).mass
                        + " from "
                        + rank.world().broadcastObject(name, 1);
                  }))
          .containsExactly("1.5 from rank,1", "1.5 from rank,1");
    }
  }

  @Test
  void programsRunUnderTheChosenClassLoader() throws Exception {
    try (URLClassLoader loader =
            new URLClassLoader("chosen", new URL[0], getClass().getClassLoader());
        Job job = Muster.builder().ranks(2).classLoader(loader).start()) {
      assertThat(job.call(rank -> Thread.currentThread().getContextClassLoader().getName()))
          .containsExactly("chosen", "chosen");
    }
  }

  @Test
  void theCountersShowWhatARunSent() {
    try (Job job = Muster.builder().ranks(2).start()) {
      job.run(
          rank -> {
            Communicator world = rank.world();
            int peer = 1 - world.rank();
            world.sendReceive(Slice.of(new char[5000]), peer, Slice.of(new char[5000]), peer, 0);
            world.sendReceive(Slice.of(new short[5000]), peer, Slice.of(new short[5000]), peer, 0);
          });
      assertThat(job.counters().bytesSent()).isBetween(40_000L, 50_000L);
      assertThat(job.counters().bytesReceived()).isBetween(40_000L, 50_000L);
      assertThat(job.counters().messagesReceived()).isGreaterThanOrEqualTo(4);
      assertThat(job.counters().pendingTasks()).isZero();
    }
  }
}
