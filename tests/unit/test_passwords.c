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
                                       "curl -su me:@ h",
                                       "curl -d \"{\\\"password\\\": \\\"@\\\"}\"",
                                       "isql 'Server=h;Uid=a;Pwd=@;'",
                                       "PGPASSWORD=${PGPASSWORD:-@} psql",
                                       ": \"${DB_PASS:=@}\"",
                                       "tool --password \"${P:-@}\"",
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
    static const char others[] =
        "pg://u:with/slash@h/d 'u:go-style@tcp(h:1)/d' pg://u:${P:-or-this}@h";
    passwords_learn(others);
    assert_masked(others, "pg://u:MASKED@h/d 'u:MASKED@tcp(h:1)/d' pg://u:${P:-MASKED}@h");
}

static void test_names(void)
{
    passwords_learn("PGPASSWORD=bench_db");
    assert_masked("bench_db", PASSWORD_MASK);
    passwords_spare("bench_db");
    assert_masked("bench_db: PGPASSWORD=bench_db", "bench_db: PGPASSWORD=MASKED");
}

static const char *as_number(void *asked, const char *password)
{
    strings_include(asked, password);
    return strings_index(asked, password) ? "2" : "1";
}

static void test_order(void)
{
    static const char command[] = "r://:pw-one@h r://:pw-one-longer@h r://:pw-one@h";
    passwords_learn(command);
    g_autoptr(Strings) asked = strings_new();
    g_autofree char *replaced = passwords_replace(command, as_number, asked);
    g_assert_cmpstr(replaced, ==, "r://:1@h r://:2@h r://:1@h");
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
        "cc -DOPT_PASS=gvn -DFIRST_TOKEN=0x100000 -DMAX_TOKEN=1024*4 -fdump-pass=loop-unroll",
        "enc --two-pass small.y4m",
        "wrk http://127.0.0.1:8080?mail=a@b.c http://127.0.0.1:$PORT/a/b@c",
        ": ${PGPASSWORD:?must be set} ${PGPASSWORD:-$OTHER}",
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
    g_test_add_func("/passwords/names", test_names);
    g_test_add_func("/passwords/order", test_order);
    g_test_add_func("/passwords/quoting", test_quoting);
    return g_test_run();
}
