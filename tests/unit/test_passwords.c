/* What is learned lasts for the process, so each case has a password of its own. */
#include "base/passwords.h"

static void assert_masked(const char *text, const char *wanted)
{
    g_autofree char *masked = passwords_mask(text);
    g_assert_cmpstr(masked, ==, wanted);
}

static void test_ways(void)
{
    static const char *const ways[] = {"PGPASSWORD=@ psql",
                                       "export MYSQL_PWD='@'; x",
                                       "DB_PASS=\"@\"",
                                       "API_TOKEN=@ ./load",
                                       "psql 'host=h password=@ dbname=d'",
                                       "sysbench --mysql-password=@ run",
                                       "tool --password @ -x",
                                       "redis-server --requirepass @",
                                       "redis-benchmark -n 5 -a @ -q",
                                       "mysqlslap -u me -p@ db",
                                       "ldapsearch -x \\\n -w @",
                                       "curl -u me:@ h",
                                       "ab -A 'me:@' h",
                                       "sshpass -p @ ssh",
                                       "wrk -H 'Authorization: Bearer @' h",
                                       "psql -c \"create user u password '@'\"",
                                       "curl -d '{\"password\": \"@\"}'",
                                       "-DPASSWORD=\\\"@\\\"",
                                       "jdbc:x://h/d?user=u&password=@&y=1"};
    for (size_t i = 0; i < 2 * G_N_ELEMENTS(ways); i++) {
        g_autofree char *password = g_strdup_printf(i % 2 ? "s3-%c.%c" : "word%c%c",
                                                    (char)('a' + i / 26), (char)('a' + i % 26));
        g_autoptr(GString) typed = g_string_new(ways[i / 2]), wanted = g_string_new(ways[i / 2]);
        g_string_replace(typed, "@", password, 1);
        g_string_replace(wanted, "@", PASSWORD_MASK, 1);
        passwords_learn(typed->str);
        assert_masked(typed->str, wanted->str);
        assert_masked(password, i % 2 ? PASSWORD_MASK : password);
    }
}

static void test_urls(void)
{
    passwords_learn("psql postgres://postgres:postgres@h/postgres redis://:p@ss:w%2F@h:1/2");
    assert_masked("postgres://postgres:postgres@h/postgres",
                  "postgres://postgres:MASKED@h/postgres");
    assert_masked("no redis://:p@ss:w%2F@h:1/2", "no redis://:MASKED@h:1/2");
}

static void test_quoting(void)
{
    passwords_learn_setting("PGPASSWORD", "it's a $ecret");
    assert_masked("PGPASSWORD: 'it''s a $ecret'", "PGPASSWORD: 'MASKED'");
    assert_masked("'it'\\''s a $ecret'", "'MASKED'");
    passwords_learn_setting("LDAP_PASSWORD", "plain");
    assert_masked("{\"LDAP_PASSWORD\": \"plain\"} plain", "{\"LDAP_PASSWORD\": \"MASKED\"} plain");
}

static void test_what_is_no_password(void)
{
    static const char *const commands[] = {
        "PGPASSWORD=$DBPASS psql postgres://u:${PW}@h:5432/d",
        "x --password \"$(cat f)\" --password-file f1.txt",
        "x264 --pass 2 --pass=1 -DNUM_PASS=3 -DMAX_TOKEN=4096",
        "./configure --with-password=yes --no-password db",
        "lex --token=word BYPASS=cache",
        "wrk http://127.0.0.1:8080/a@b",
        "redis-cli -p 1; ls -a folder",
        "mysql -u me -p db",
        "PWD=/home/me SSH_ASKPASS=/usr/bin/ask SECRET=$STUDY/key.pem"};
    for (size_t i = 0; i < G_N_ELEMENTS(commands); i++) {
        passwords_learn(commands[i]);
        assert_masked(commands[i], commands[i]);
    }
}

int main(int argc, char **argv)
{
    g_test_init(&argc, &argv, NULL);
    g_test_add_func("/passwords/none", test_what_is_no_password);
    g_test_add_func("/passwords/ways", test_ways);
    g_test_add_func("/passwords/urls", test_urls);
    g_test_add_func("/passwords/quoting", test_quoting);
    return g_test_run();
}
