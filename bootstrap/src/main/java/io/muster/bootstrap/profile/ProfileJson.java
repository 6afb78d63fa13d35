package io.muster.bootstrap.profile;

import io.muster.bootstrap.status.JsonWriter;
import java.util.Arrays;
import java.util.List;

/**
 * A job's profile as JSON. The HTML page embeds the same JSON. {@code docs/debugging.md} lists the
 * keys.
 */
final class ProfileJson {
  private ProfileJson() {}

  static String of(JobProfile profile) {
    return new JsonWriter()
        .text("program", profile.program())
        .raw("seconds", number(profile.seconds()))
        .raw("verdicts", JsonWriter.array(ProfileText.verdicts(profile), JsonWriter::quote))
        .raw("awaited", JsonWriter.array(profile.delays(), ProfileJson::delay))
        .raw("ranks", JsonWriter.array(profile.ranks(), ProfileJson::rank))
        .raw("sites", JsonWriter.array(profile.sites(), ProfileJson::site))
        .raw("spans", JsonWriter.array(profile.spans(), ProfileJson::total))
        .toString();
  }

  private static JsonWriter delay(JobProfile.Delay delay) {
    return new JsonWriter().number("rank", delay.rank().id).raw("seconds", number(delay.seconds()));
  }

  private static JsonWriter rank(RankTimes rank) {
    JsonWriter sent = new JsonWriter();
    rank.bytesByReceiver.forEach((receiver, bytes) -> sent.number(receiver.toString(), bytes));
    return new JsonWriter()
        .number("id", rank.id)
        .text("host", rank.host)
        .raw("computing", number(RankTimes.sum(rank.computing)))
        .raw("inCalls", number(RankTimes.sum(rank.inCalls)))
        .raw("waiting", number(RankTimes.sum(rank.waiting)))
        .raw("collecting", number(rank.collecting))
        .text("busiestLine", rank.busiestLine())
        .raw(
            "timeline",
            new JsonWriter()
                .raw("computing", numbers(rank.computing))
                .raw("inCalls", numbers(rank.inCalls))
                .raw("waiting", numbers(rank.waiting)))
        .raw("bytesSentTo", sent);
  }

  private static JsonWriter site(Total site) {
    return total(site)
        .text("line", site.line)
        .raw("waiting", number(site.waiting()))
        .number("bytes", site.bytes)
        .raw("estimated", site.estimated);
  }

  private static JsonWriter total(Total total) {
    return new JsonWriter()
        .text("name", total.name)
        .number("count", total.count)
        .raw("seconds", number(total.seconds()))
        .number("mostOnRank", total.most().getKey())
        .raw("mostSeconds", number(total.most().getValue()));
  }

  private static String numbers(double[] seconds) {
    List<Double> boxed = Arrays.stream(seconds).boxed().toList();
    return JsonWriter.array(boxed, ProfileJson::number);
  }

  /** Rounds to a microsecond. */
  private static String number(double seconds) {
    return Double.toString(Math.rint(seconds * 1e6) / 1e6);
  }
}
