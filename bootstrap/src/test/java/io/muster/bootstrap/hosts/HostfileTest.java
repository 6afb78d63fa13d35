package io.muster.bootstrap.hosts;

import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatIllegalArgumentException;

import java.io.IOException;
import java.nio.charset.Charset;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.Random;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class HostfileTest {
  private static final List<Host> TWO = List.of(new Host("ash", null, 3), new Host("elm", null, 1));

  @TempDir Path folder;

  private List<Host> read(byte[] bytes) throws IOException {
    return Hostfile.read(Files.write(folder.resolve("machines"), bytes));
  }

  private static List<String> names(String list) {
    return Hostfile.parseList(list).stream().map(Host::name).toList();
  }

  @Test
  void everyDialectGivesTheSameHosts() throws IOException {
    for (String text :
        List.of(
            "# rack\nash slots=3 # big\nelm\n",
            "ash:3\nelm:1",
            "ash\nelm\nASH\nAsh\n",
            "\tash\u00a0Slots = 3\r\n\r\nelm \r\n",
            "ash 3\relm 1\r",
            "ash:2, elm,\nash",
            "ash count=3\nelm cpu=1",
            "ash 3 all.q@ash UNDEFINED\nelm 1 all.q@elm <NULL>\n",
            "ash 2 all.q@ash 0,0:0,1\nelm 1 long.q UNDEFINED\nash 1 long.q@ash 1,0\n",
            "ash : 3\nelm: 1")) {
      assertThat(read(text.getBytes(UTF_8))).as(text).isEqualTo(TWO);
    }
    for (String list : List.of("ash:3,elm", "ash:3 elm", "ash, elm ,ash:2", "ash slots=3\nelm")) {
      assertThat(Hostfile.parseList(list)).as(list).isEqualTo(TWO);
    }
  }

  @Test
  void theEncodingIsDetected() throws IOException {
    for (String charset : List.of("UTF-8", "UTF-16LE", "UTF-16BE", "UTF-32LE", "UTF-32BE")) {
      for (String mark : List.of("", "\ufeff")) {
        assertThat(read((mark + "ash:3\r\nelm").getBytes(Charset.forName(charset))))
            .as(charset)
            .isEqualTo(TWO);
      }
    }
    assertThat(read("# bâtiment\nash:3\nelm".getBytes(ISO_8859_1))).isEqualTo(TWO);
  }

  @Test
  void usersAndAddressesAreKept() {
    assertThat(
            Hostfile.parseList(
                "ops@ash:2,192.0.2.1:3,ops@[2001:db8::1]:4,2001:db8::1:4,fe80::1%eth0,ash"))
        .containsExactly(
            new Host("ash", "ops", 3),
            new Host("192.0.2.1", null, 3),
            new Host("2001:db8::1", "ops", 4),
            new Host("2001:db8::1:4", null, 1),
            new Host("fe80::1%eth0", null, 1));
    assertThat(names("a.east.test,a.west.test")).hasSize(2);
  }

  @Test
  void rangesKeepTheirPaddingAndOrder() {
    assertThat(names("c[08-10,003],door")).containsExactly("c08", "c09", "c10", "c003", "door");
    assertThat(names("a[1-2]b[9-10].x")).containsExactly("a1b9.x", "a1b10.x", "a2b9.x", "a2b10.x");
    assertThat(Hostfile.parseList("ops@c[1-2]:4"))
        .containsExactly(new Host("c1", "ops", 4), new Host("c2", "ops", 4));
  }

  @Test
  void aListMayExpandToTheLimitAndNoFurther() {
    assertThat(names("n[1-100000]")).hasSize(100_000);
    for (String list :
        List.of("n[0-100000]", "n[1-999999999999999999]", "a[1-999]b[1-999]", "n[1-100000]\nm")) {
      assertThatIllegalArgumentException()
          .isThrownBy(() -> names(list))
          .withMessageContaining("100,000");
    }
  }

  @Test
  void aBadLineIsNamedWithItsFileAndCause() {
    Map.ofEntries(
            Map.entry("elm slots=many", "'many'"),
            Map.entry("elm:0", "'0'"),
            Map.entry("-v", "not a host name"),
            Map.entry("$(id)", "not a host name"),
            Map.entry("-l@elm", "not a user name"),
            Map.entry("elm oak", "'oak'"),
            Map.entry("elm 4 ops@oak", "'ops@oak'"),
            Map.entry("elm:3 max_slots=2", "max_slots=2"),
            Map.entry("elm,4", "'4'"),
            Map.entry("elm:2 slots=3", "twice"),
            Map.entry("elm slots=3 max_slots=2", "max_slots=2"),
            Map.entry("n[3-1]", "backwards"),
            Map.entry("n[1-3", "bracket"),
            Map.entry("n[a-c]", "bad range"),
            Map.entry("192.0.2.300", "not an IP address"),
            Map.entry("elm:2:3", "not an IP address"),
            Map.entry("dev@ash", "two users"),
            Map.entry("e\033lm", "'e?lm'"))
        .forEach(
            (line, cause) ->
                assertThatIllegalArgumentException()
                    .isThrownBy(() -> read(("ops@ash\n" + line).getBytes(UTF_8)))
                    .withMessageContainingAll("machines, line 2: ", cause));
  }

  @Test
  void anEmptyOrMissingFileIsAnError() {
    assertThatIllegalArgumentException()
        .isThrownBy(() -> read(new byte[0]))
        .withMessageContaining("names no host");
    assertThatIllegalArgumentException()
        .isThrownBy(() -> Hostfile.read(folder.resolve("absent")))
        .withMessageContainingAll("absent", "no such file");
  }

  @Test
  void randomTextGivesHarmlessHostsOrAnErrorThatNamesTheSource() throws IOException {
    String[] pieces = {
      "a", "n1", "7", "0", "-", ".", ",", ":", "::", "@", "[", "]", "[1-3]", " ", "\n", "#", "=",
      " slots=", "%", "$", ";", "'", "\0", "é"
    };
    Random random = new Random(6);
    int accepted = 0;
    for (int round = 0; round < 20_000; round++) {
      StringBuilder text = new StringBuilder();
      random.ints(1 + random.nextInt(8), 0, pieces.length).forEach(i -> text.append(pieces[i]));
      byte[] noise = new byte[random.nextInt(12)];
      random.nextBytes(noise);
      List<Host> hosts;
      try {
        hosts =
            switch (round % 20) {
              case 0 -> read(noise);
              case 1, 2 -> read(text.toString().getBytes(UTF_8));
              default -> Hostfile.parseList(text.toString());
            };
      } catch (IllegalArgumentException e) {
        assertThat(e.getMessage())
            .containsAnyOf("machines", "--hosts")
            .doesNotContainPattern("\\p{Cc}");
        continue;
      }
      accepted++;
      for (Host host : hosts) {
        assertThat(host.user() + "@" + host.name()).matches("\\w[\\w.@-]*@[\\w:][\\w.:%-]*");
      }
    }
    assertThat(accepted).isGreaterThan(500);
  }

  @Test
  void maxSlotsIsACapAndTheSlotsUnlessThoseAreGiven() {
    assertThat(
            Hostfile.parseList("ash slots=3 max_slots=8\nelm max-slots=2\noak:2 max_slots=4\noak"))
        .containsExactly(
            new Host("ash", null, 3, 8), new Host("elm", null, 2, 2), new Host("oak", null, 3, 5));
  }
}
