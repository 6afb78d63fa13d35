package io.muster.actors.security;

import static org.assertj.core.api.Assertions.assertThat;

import io.muster.runtime.settings.Settings;
import java.net.NetworkInterface;
import java.net.SocketException;
import org.junit.jupiter.api.Test;

class EncryptionTest {
  @Test
  void byDefaultAnUnknownPeerIsDialledInClearOnlyAtLoopback() throws SocketException {
    assertThat(NetworkInterface.networkInterfaces().flatMap(NetworkInterface::inetAddresses))
        .isNotEmpty()
        .allSatisfy(
            own ->
                assertThat(Encryption.coversUnknownPeer(Settings.defaults(), own))
                    .as("TLS to %s", own)
                    .isEqualTo(!own.isLoopbackAddress()));
  }
}
