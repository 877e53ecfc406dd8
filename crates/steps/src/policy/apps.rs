//! What kind of app a package is, as far as its package and label tell.

use tapline_base::{Pattern, text::fold};
use tapline_phone::App;

static PRIVATE: Pattern = Pattern::new(
    r"bank|banco|banque|wallet|credit|\bpay\b|paypal|paytm|alipay|unionpay|gpay|spay|phonepe|venmo|zelle|cash ?app
      |squareup\.cash|revolut|transferwise|monzo|\bn26\b|number26|klarna|coinbase|binance|metamask|\bcrypto\b|kraken|robinhood
      |schwab|fidelity|\bchase\b|\bbofa\b|wellsfargo|\bciti\b|capitalone|barclays|hsbc|santander|americanexpress
      |nbu\.paisa|\busaa\b|discoverfinancial|onedebit|\bchime\b|\bsofi\b|jrapp|pingan|\bkeeper\b|\bokta\b
      |password|passkey|bitwarden|keepass|lastpass|dashlane|enpass|nordpass|proton\.android\.pass|samsungpass
      |authenticator|authy|\baegis\b|twofas|\b2fa|otp\b|duomobile
      |\bicbc\b|\bcmb\b|chinamworld|银行|钱包|支付|云闪付|信用卡|金融|证券|理财|密码|验证器|令牌|数字人民币",
);
static MESSENGER: Pattern = Pattern::new(
    r"telegram|challegram|nekogram|discord|lark|feishu|rimet|dingtalk|tencent\.(?:mm|mobileqq|tim|wework)|whatsapp
      |securesms|\borca\b|viber|naver\.line|kakao|slack|teams|messag|messenger|\bmms\b|\bsms\b|chat|\bim\b",
);
static BROWSER: Pattern =
    Pattern::new(r"browser|chrome|firefox|mozilla|\bopera\b|emmx|duckduckgo|vivaldi|ucmobile|quark|\bmtt\b");
static STORE: Pattern =
    Pattern::new(r"vending|market|appstore|\bstore\b|samsungapps|fdroid|qqdownloader|packageinstaller");
static SYSTEM: Pattern =
    Pattern::new(r"^android$|settings|permission|installer|securitycenter|safecenter|systemmanager|\.secure");

pub fn is_private(app: &App) -> bool {
    PRIVATE.is_match(&fold(&app.package)) || PRIVATE.is_match(&fold(&app.label))
}

pub fn is_messenger(package: &str) -> bool {
    MESSENGER.is_match(package)
}

pub fn is_browser(package: &str) -> bool {
    BROWSER.is_match(&package.to_lowercase())
}

pub fn is_store(package: &str) -> bool {
    STORE.is_match(package)
}

/// Where apps are managed and permissions given.
pub fn is_system(package: &str) -> bool {
    SYSTEM.is_match(package)
}
