use serde::{Deserialize, Serialize};

const HUB: &str = "https://www.modelscope.cn/models/RapidAI/RapidOCR/resolve/v3.10.0/onnx/PP-OCRv6";

/// The `[reader]` section.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, schemars::JsonSchema)]
#[serde(default, deny_unknown_fields)]
#[schemars(extend("label" = ["Text reader", "文字识别"]))]
pub struct ReaderSettings {
    #[schemars(extend(
        "label" = ["Read text from pixels", "从画面识别文字"],
        "help" = [
            "For apps that tell Android nothing, such as WeChat. It runs on the phone, once /reader has downloaded its 31 MB.",
            "用于不向 Android 提供界面内容的应用，例如微信。在手机本地运行，需先发送 /reader 下载 31 MB 的模型。"
        ]
    ))]
    pub enabled: bool,
    #[schemars(extend(
        "label" = ["Folder of the models", "模型所在的文件夹"],
        "advanced" = true,
        "help" = [
            "A folder that holds PP-OCRv6_det_small.onnx and PP-OCRv6_rec_small.onnx. Empty: they are kept in the data folder.",
            "存放 PP-OCRv6_det_small.onnx 和 PP-OCRv6_rec_small.onnx 的文件夹。留空则保存在数据文件夹中。"
        ]
    ))]
    pub folder: String,
    #[schemars(extend(
        "label" = ["Download address", "下载地址"],
        "advanced" = true,
        "help" = ["The models' hub, or a mirror of it.", "模型仓库或其镜像的地址。"]
    ))]
    pub hub_url: String,
}

impl Default for ReaderSettings {
    fn default() -> Self {
        Self { enabled: true, folder: String::new(), hub_url: HUB.into() }
    }
}
